"""Writes the report in the writer's lane, which hands each chart to the window's thread to be drawn."""

import time
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from rfstudio import words
from rfstudio.data.table import Table
from rfstudio.errors import InputError
from rfstudio.gui.state import AppState
from rfstudio.present.blocks import Block
from rfstudio.present.command import command_line, table_file
from rfstudio.present.contents import always_reported
from rfstudio.present.report import ENDINGS, check_ending
from rfstudio.progress import Progress
from rfstudio.render.images import Picture
from rfstudio.render.report import draw_figure, write_report
from rfstudio.study.analysis import with_needs
from rfstudio.study.study import Study

_SECONDS_BETWEEN_CHECKS = 0.05


class Reporter(QObject):
    _chart_wanted = Signal(object, object)

    def __init__(self, state: AppState, window: QWidget) -> None:
        super().__init__(window)
        self._state, self._window = state, window
        self._chart_wanted.connect(self._draw, Qt.ConnectionType.QueuedConnection)

    def ask(self) -> None:
        if self._state.study:
            self._state.writer.ask_where(self._window, "report", ENDINGS, self.write)

    def write(self, path: Path) -> None:
        state = self._state
        assert state.study
        table, source = state.study.table, table_file(state.study, state.project)

        def work(path: Path, progress: Progress) -> None:
            check_ending(path.name)
            study = _with_overview(self._when_trained(table, path, progress), progress)
            command = command_line(study, source) if source and study.fit else ""
            write_report(study, path, progress, command, draw=partial(self._have_drawn, progress))

        if not state.study.fit and state.can_train:
            state.train()
        state.writer.write(path, work)

    def _when_trained(self, table: Table, path: Path, progress: Progress) -> Study:
        progress.begin("The report waits for the results")
        while self._state.is_working:
            time.sleep(_SECONDS_BETWEEN_CHECKS)
            progress.check()
        study = self._state.study
        if not study or study.table is not table:
            raise InputError(f"{words.quoted(path.name)} is not saved: the table changed meanwhile.")
        return study

    def _have_drawn(self, progress: Progress, chart: Block) -> Picture:
        picture: Future[Picture] = Future()
        self._chart_wanted.emit(chart, picture)
        while not wait([picture], _SECONDS_BETWEEN_CHECKS).done:
            progress.check()  # a window that is closing draws no more, and waits for this thread
        return picture.result()

    def _draw(self, chart: Block, picture: Future[Picture]) -> None:
        try:
            picture.set_result(draw_figure(chart))
        except Exception as error:
            picture.set_exception(error)


def _with_overview(study: Study, progress: Progress) -> Study:
    """Of the forest as it is: one that was stopped is not grown further."""
    for analysis in with_needs(always_reported(study) if study.fit else ()):
        if analysis not in study.results:
            progress.check()
            study = study.with_result(analysis, analysis.run(study, progress, None))
    return study
