"""What the user can do to the Study. Widgets call these commands, and redraw on the signals."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from rfstudio import words
from rfstudio.analyses.declaration import Analysis
from rfstudio.data.matching import open_second_table
from rfstudio.data.new_rows import NewFile
from rfstudio.data.notices import Change, Offer
from rfstudio.data.options import ImportOptions, Pasted, Reading
from rfstudio.data.reading import is_project, open_table
from rfstudio.data.rereading import reread_table
from rfstudio.data.roles import RequestedRoles
from rfstudio.data.table import Table
from rfstudio.errors import InputError
from rfstudio.forest.settings import Settings
from rfstudio.gui.jobs import JobRunner
from rfstudio.gui.study_controller import OPENED, StudyController
from rfstudio.progress import Progress
from rfstudio.project.file import read_project
from rfstudio.saving import Stamp, stamp_of
from rfstudio.steps import Rename, Step
from rfstudio.study.history import Run
from rfstudio.study.pipeline import analysed
from rfstudio.study.study import Study
from rfstudio.tasks import Survival
from rfstudio.tasks.task import Task

_ROWS_ARE_BACK = (
    "The rows now have other numbers, so those that you left out, or did not select to keep, are back in. "
    "Undo reverses both."
)


class AppState(StudyController):
    opened = Signal()  # a table with other columns
    received = Signal()  # a table to predict

    def __init__(self, wait_for_kernels: Callable[[Progress], None], parent: QObject) -> None:
        super().__init__(wait_for_kernels, parent)
        self.project: Path | None = None  # where the work was opened from or saved to
        self.project_stamp: Stamp | None = None  # of that file, when this window last read or wrote it
        self.target_is_guessed, self.is_recovered = True, False
        # It is told whether the new table is another reading of the open one.
        self.before_replacing: Callable[[Callable[[], None], bool], None] = lambda go_on, _: go_on()
        self._options_asked: ImportOptions | None = None

    def open(self, source: Path | Pasted, options: ImportOptions | None = None) -> None:
        """What is open stays as it is unless the new table can be read."""
        if isinstance(source, Path) and is_project(source):
            self._read_project(source, source)
            return

        def read(progress: Progress) -> Iterator[Study]:
            yield Study(_summarised(open_table(source, options, progress)))

        self.reading.start(read, lambda study: self.before_replacing(partial(self._begin, study), False))

    def recover(self, copy: Path, project: Path | None) -> None:
        """Unsaved work, and the project that it belongs to if it has one."""
        self._read_project(copy, project)

    def reread(self, options: ImportOptions, source: Path | Pasted | None = None) -> None:
        """Reads the open table in another way, from `source` if its file has moved. The roles are kept."""
        self._reread(options, source, self._replace_table)

    def restore(self, earlier: Study) -> None:
        """Returns to the choices of an earlier state, for Undo."""
        assert self.study
        self.rereading.abandon()
        if list(earlier.table.frame) != list(self.study.table.unprepared.frame):
            self.before_replacing(partial(self._take_up, earlier), True)
            return
        self._leave_table_for(earlier.table)
        self._advance(self.study.with_inputs(earlier))

    def read_columns(self, names: tuple[str, ...], reading: Reading) -> None:
        self.reread(self._options().with_reading(names, reading))

    def set_target(self, name: str | None) -> None:
        if self.study:
            self.target_is_guessed = False
            choices = self._choices().predicting(name)
            if choices != self.study.choices:  # a horizon is in the unit of one target
                settings = (
                    self.study.settings
                    if name == self._choices().target
                    else replace(self.study.settings, horizon=None)
                )
                self._advance(self.study.with_choices(choices).with_settings(settings))

    def set_task(self, task: type[Task]) -> None:
        self._choose(replace(self._choices(), task=task))

    def set_endpoint(self, **changes: str | None) -> None:
        """Takes the `status` with its `event`, or the `start`."""
        self._choose(replace(self._choices(), task=Survival, **changes))  # type: ignore[arg-type]

    def set_steps(self, steps: tuple[Step, ...]) -> None:
        if self.study and steps != self.study.choices.steps:
            self._advance(self.study.with_steps(steps))

    def add_steps(self, *steps: Step) -> None:
        renamed = {each.column for each in steps if isinstance(each, Rename)}
        kept = (
            each
            for each in self._choices().steps
            if not (isinstance(each, Rename) and each.column in renamed)
        )
        self.set_steps((*kept, *steps))

    @property
    def selected_as_read(self) -> frozenset[int]:
        """Returns where the selected rows stand in the table as it was read."""
        assert self.study
        return frozenset((self.study.table.number_of(self.selection.rows) - 1).tolist())

    def use_columns(self, names: tuple[str, ...]) -> None:
        self._choose(self._choices().using(names))

    def ignore_columns(self, names: tuple[str, ...]) -> None:
        self._choose(self._choices().ignoring(names))

    def use_all(self, names: tuple[str, ...]) -> None:
        """Undo the user's own exclusions. An identifier and the like come back only one by one."""
        if self.study and self.study.choices.ignored & set(names):
            self._choose(replace(self._choices(), ignored=self.study.choices.ignored - set(names)))

    def hold_out(self, share: float) -> None:
        """With 0, there is no test at all."""
        if self.study:
            study = self.study.with_test_file(None) if self.study.test_file else self.study
            if share != study.choices.held_out:
                study = study.with_choices(replace(self._choices(), held_out=share))
            self._advance(study)

    def test_on(self, path: Path) -> None:
        self._read_beside(self.reading_test, path, Study.with_test_file)

    def receive(self, path: Path) -> None:
        self._read_beside(
            self.reading_new, path, lambda study, file: study.with_new_file(NewFile(file)), self.received.emit
        )

    def change_settings(self, **changes: Any) -> None:
        if self.study:
            self.set_settings(replace(self.study.settings, **changes))

    def set_settings(self, settings: Settings) -> None:
        if self.study and self.study.dataset:
            settings = settings.within(self.study.dataset)
        if self.study and settings != self.study.settings:
            self._advance(self.study.with_settings(settings))

    def return_to(self, run: Run) -> None:
        def return_with(table: Table, has_changed: bool) -> None:
            assert self.study
            if has_changed or list(table.frame) != list(self.study.table.unprepared.frame):
                message = f"{words.quoted(table.name)} has changed since it was read, so that run cannot be repeated."
                self.failed.emit(InputError(message))
                return
            self._leave_table_for(table)
            self._advance(self.study.with_table(table, run.setup.choices).returned_to(run))

        if run.setup.other_reading:
            self._reread(run.setup.other_reading, None, return_with)
        elif self.study and run is not self.study.present_run:
            self._advance(self.study.returned_to(run))

    def accept(self, offer: Offer) -> None:
        if choices := self._choices().accepting(offer):
            self._choose(choices)
            return
        commands: dict[Change, Callable[[], None]] = {
            Change.READ_COLUMNS: lambda: self.read_columns(offer.columns, offer.value),
            Change.READ_FILE: lambda: self.reread(replace(self._options(), **dict([offer.value]))),
            Change.SET_TREES: lambda: self.change_settings(n_trees=offer.value, auto_trees=False),
            Change.BRING_ROWS_BACK: lambda: self.apply(lambda study: study.leaving_out(frozenset())),
            Change.DROP_THRESHOLD: lambda: self.apply(lambda study: study.with_threshold(None)),
            Change.ADD_STEP: lambda: self.add_steps(offer.value),
            Change.BALANCE: lambda: self.change_settings(balance=True),
        }
        commands[offer.change]()

    def _read_project(self, path: Path, project: Path | None) -> None:
        def read(progress: Progress) -> Iterator[Callable[[], None]]:
            self._wait_for_kernels(progress)
            stamp = stamp_of(project) if project else None
            study, named = read_project(path, progress)
            if study.fit and not study.is_grown:  # nothing more is worked out for a forest that was stopped
                *_, study = study, *analysed(study, lambda: named, progress)
            yield partial(self._take_up, study, project, stamp, path != project, tuple(named))

        self.reading.start(read, lambda take_up: self.before_replacing(take_up, False))

    def _reread(
        self, options: ImportOptions, source: Path | Pasted | None, then: Callable[[Table, bool], None]
    ) -> None:
        if not self.study or not (origin := self.study.table.origin):
            return

        def read(progress: Progress) -> Iterator[tuple[Table, bool]]:
            table, has_changed = reread_table(origin, source or origin.source, options, progress)
            yield _summarised(table), has_changed

        self._options_asked = options
        self.rereading.start(read, lambda found: then(*found))

    def _read_beside(
        self,
        runner: JobRunner,
        path: Path,
        add: Callable[[Study, Table], Study],
        then: Callable[[], None] = lambda: None,
    ) -> None:
        """A second table, which `add` gives its place in the Study."""
        assert self.study
        table = self.study.table

        def read(progress: Progress) -> Iterator[Table]:
            yield open_second_table(path, table, progress)

        def accept(file: Table) -> None:
            assert self.study
            self._advance(add(self.study, file))
            then()

        runner.start(read, accept)

    def _begin(self, study: Study) -> None:
        seed = self.study.settings.seed if self.study else Settings().seed
        self._take_up(study.with_settings(Settings(seed=seed)))

    def _take_up(
        self,
        study: Study,
        project: Path | None = None,
        stamp: Stamp | None = None,
        is_recovered: bool = False,
        named: tuple[Analysis[Any], ...] = (),
    ) -> None:
        self.selection.clear()
        for runner in (self.training, self.experimenter.runner, *self._beside):
            runner.abandon()
        self.study, self.project, self.project_stamp = study, project, stamp
        self._last_grown, self.is_recovered = None, is_recovered
        self.growing, self.obstacle, self._options_asked = None, None, None
        self.target_is_guessed = not (project or is_recovered)
        self._extras = {OPENED: named}
        self._wanted = self._list_wanted()
        self.opened.emit()
        if study.fit and not study.is_grown:  # it was saved after Stop, and stays so
            self.changed.emit()
        else:
            self._advance(self.study)

    def _replace_table(self, table: Table, has_changed: bool) -> None:
        assert self.study
        old, choices, self._options_asked = self.study.table.unprepared, self._choices(), None
        if has_changed or list(table.columns) != list(old.columns):
            self.before_replacing(partial(self._start_over, table, has_changed), True)
            return
        if (
            choices.target in old.columns
            and choices.target
            and table.columns[choices.target].kind != old.columns[choices.target].kind
        ):
            choices = replace(choices, task=None)
        if _numbering(table) != _numbering(old) and choices != choices.renumbered():
            choices = choices.renumbered()
            self.failed.emit(InputError(_ROWS_ARE_BACK))
        self._leave_table_for(table)
        self._advance(self.study.with_table(table, choices))

    def _start_over(self, table: Table, has_changed: bool) -> None:
        assert self.study
        if has_changed:
            self.failed.emit(
                InputError(
                    f"{words.quoted(table.name)} has changed since it was read, so it opens as a new table."
                )
            )
        before = self.study
        self._begin(Study(table, before.choices.within(table)))
        if not has_changed:
            self.edited.emit(before, self.study)

    def _leave_table_for(self, table: Table) -> None:
        assert self.study
        if _numbering(table) != _numbering(self.study.table.unprepared):
            self.selection.clear()
        if table is not self.study.table.unprepared:
            self.experimenter.runner.abandon()

    def _options(self) -> ImportOptions:
        """Those of a reading that is still under way, so that two quick changes both count."""
        assert self.study and self.study.table.origin
        pending = self._options_asked if self.rereading.progress else None
        return pending or self.study.table.origin.options

    def _choices(self) -> RequestedRoles:
        assert self.study
        return self.study.pinned_choices

    def _choose(self, choices: RequestedRoles) -> None:
        if self.study and choices != self.study.choices:
            self._advance(self.study.with_choices(choices))


def _summarised(table: Table) -> Table:
    """With its cached summary made, here on a worker, before the window asks for it."""
    _ = table.listed_names
    return table


def _numbering(table: Table) -> tuple[object, ...]:
    """Where this differs, the same row number means another row."""
    assert table.origin
    return len(table.frame), table.origin.grid.found.sheet, table.origin.grid.found.header_row
