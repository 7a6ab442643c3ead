"""Knows whether there is unsaved work, saves it, and asks before it is discarded."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from rfstudio import words
from rfstudio.data.options import Pasted
from rfstudio.data.reading import PROJECT_ENDING
from rfstudio.errors import InputError
from rfstudio.gui.state import AppState
from rfstudio.present.command import command_line, table_file
from rfstudio.project.file import save_project
from rfstudio.study.study import Study

_Answer = QMessageBox.StandardButton


class Keeper(QObject):
    changed = Signal()
    saved = Signal(Path)

    def __init__(self, state: AppState, window: QWidget) -> None:
        super().__init__(window)
        self._state, self._window = state, window
        self._safe: tuple[object, ...] | None = None  # the work as it was opened or saved
        self._lacks_forest = False
        state.opened.connect(self._begin)
        state.changed.connect(self.changed)

    @property
    def is_dirty(self) -> bool:
        study = self._state.study
        return bool(study and (work_in(study) != self._safe or (self._lacks_forest and study.is_grown)))

    def save(self, then: Callable[[], None] = lambda: None) -> None:
        if self._state.project:
            self._write(then, self._state.project)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], None] = lambda: None) -> None:
        self._state.writer.ask_where(self._window, "", ("rfstudio",), partial(self._write, then))

    def unless_unsaved(self, then: Callable[[], None]) -> None:
        """Go on at once if nothing would be lost, and otherwise after asking."""
        if not (self.is_dirty and self._state.study):
            then()
            return
        if any(box.isVisible() for box in self._window.findChildren(QMessageBox)):
            return
        name = self._state.project.name if self._state.project else self._state.study.table.name
        box = QMessageBox(self._window)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setWindowTitle("RF Studio")
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(f"Save your work on {words.quoted(name)}?")
        box.setInformativeText("A project keeps the table, your settings, the forest and its results.")
        box.setStandardButtons(_Answer.Save | _Answer.Discard | _Answer.Cancel)
        box.setDefaultButton(_Answer.Save)
        for answer, text in (
            (_Answer.Save, "Save"),
            (_Answer.Discard, "Discard"),
            (_Answer.Cancel, "Cancel"),
        ):
            box.button(answer).setText(text)
            box.button(answer).setAccessibleName(text)
        box.button(_Answer.Save).clicked.connect(lambda: QTimer.singleShot(0, self, partial(self.save, then)))
        box.button(_Answer.Discard).clicked.connect(lambda: then())
        box.open()

    def copy_command(self) -> None:
        study, project = self._state.study, self._state.project
        if not (study and study.dataset):
            self._state.failed.emit(InputError("There is no analysis to copy yet."))
        elif path := table_file(study, project):
            QApplication.clipboard().setText(command_line(study, path))
            self._state.writer.done.emit("The command is on the clipboard")
        else:
            self._state.failed.emit(
                InputError("This table has no file for a command to read. Save it as a project first.")
            )

    def _begin(self) -> None:
        study, project = self._state.study, self._state.project
        assert study and study.table.origin
        is_only_here = not project and (
            self._state.is_recovered or isinstance(study.table.origin.source, Pasted)
        )
        self._safe, self._lacks_forest = (
            None if is_only_here else work_in(study),
            bool(project and not study.is_grown),
        )

    def _write(self, then: Callable[[], None], path: Path) -> None:
        if not (study := self._state.study):
            return
        if path.suffix.lower() != PROJECT_ENDING:
            path = path.with_name(path.name + PROJECT_ENDING)
            if path.exists():  # the dialog has asked only about the name as it was typed
                self._state.failed.emit(
                    InputError(
                        f"{words.quoted(path.name)} exists already. Choose it by that name to replace it."
                    )
                )
                return

        def finish() -> None:
            if self._state.study and self._state.study.table is study.table:
                self._state.project, self._safe, self._lacks_forest = path, work_in(study), not study.is_grown
                self.changed.emit()
            self.saved.emit(path)
            then()

        self._state.writer.write(path, partial(save_project, study), finish)


def work_in(study: Study) -> tuple[object, ...]:
    """What the user has put in, as opposed to what follows from it."""
    return (
        study.table,
        study.choices,
        study.settings,
        study.test_file,
        study.new_file,
        study.n_clusters,
        *study.trials.values(),
    )
