"""Undo and redo for the roles of columns and rows."""

from dataclasses import replace

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from rfstudio.data.roles import Choices
from rfstudio.gui.state import AppState
from rfstudio.study.study import Study

_MOST_STEPS = 200
_NOUNS = {
    "target": "target",
    "task": "task",
    "group": "group",
    "held_out": "held-out rows",
    "rows_left_out": "rows left out",
}


class Undo(QObject):
    def __init__(self, state: AppState, undo: QAction, redo: QAction) -> None:
        super().__init__(state)
        self._state, self._undo, self._redo = state, undo, redo
        self._steps: list[Choices] = []
        self._place = 0
        undo.triggered.connect(lambda: self._go(-1))
        redo.triggered.connect(lambda: self._go(1))
        state.opened.connect(self._forget)
        state.renumbered.connect(self._forget)
        state.changed.connect(self._note)

    def _forget(self) -> None:
        self._steps = []

    def _note(self) -> None:
        if not (study := self._state.study):
            return
        if not self._steps:
            self._steps, self._place = [study.choices], 0
        elif study.choices != self._steps[self._place]:
            self._steps = [*self._steps[: self._place + 1], study.choices][-_MOST_STEPS:]
            self._place = len(self._steps) - 1
        for action, verb, step in ((self._undo, "&Undo", -1), (self._redo, "&Redo", 1)):
            action.setEnabled(is_possible := 0 <= self._place + step < len(self._steps))
            action.setText(
                f"{verb} {self._describe(study, self._steps[self._place + step])}" if is_possible else verb
            )

    def _go(self, step: int) -> None:
        if 0 <= self._place + step < len(self._steps):
            self._place += step
            self._state.apply(lambda study: study.with_choices(self._steps[self._place]))

    def _describe(self, study: Study, other: Choices) -> str:
        now = study.choices
        if None in (other.target, now.target) and replace(other, target=now.target) != now:
            other = replace(other, target=now.target)  # any change pins the guessed target
        noun = next(
            (noun for name, noun in _NOUNS.items() if getattr(other, name) != getattr(now, name)), "features"
        )
        return f"the change of {noun}"
