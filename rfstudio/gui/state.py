"""Owns the Study. Widgets call its commands and redraw on its signals."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from rfstudio.data.notices import Change, Offer
from rfstudio.data.reading import open_table
from rfstudio.data.roles import Choices
from rfstudio.data.schema import Task
from rfstudio.forest.oob import OobCurve
from rfstudio.forest.settings import Settings
from rfstudio.forest.training import WouldTakeLong
from rfstudio.gui.jobs import Lane
from rfstudio.progress import Progress
from rfstudio.study.catalogue import OVERVIEW, Analysis
from rfstudio.study.pipeline import Pipeline, planned
from rfstudio.study.study import Study

PATIENCE_SECONDS = 8.0  # longer training waits for the Train button
_MILLISECONDS_BETWEEN_FRAMES = 80


class AppState(QObject):
    opened = Signal(Path)
    changed = Signal()
    failed = Signal(Exception)

    def __init__(self, wait_for_kernels: Callable[[Progress], None], parent: QObject) -> None:
        super().__init__(parent)
        self.study: Study | None = None
        self.target_is_guessed = True
        self.growing: OobCurve | None = None
        self.seconds_needed: float | None = None  # set while a long training waits to be confirmed
        self.reading, self.training = Lane("reading", self), Lane("training", self)
        self._wait_for_kernels = wait_for_kernels
        self._pipeline = Pipeline()
        self._wanted: tuple[Analysis[Any], ...] = OVERVIEW
        self.reading.failed.connect(self.failed)
        self.training.failed.connect(self._training_failed)
        self.training.busy_changed.connect(self._follow_training)
        self._frames = QTimer(self, interval=_MILLISECONDS_BETWEEN_FRAMES)
        self._frames.timeout.connect(self._show_growth)

    @property
    def is_working(self) -> bool:
        return self.training.progress is not None

    @property
    def is_complete(self) -> bool:
        return bool(self.study and self.study.is_grown and set(self._wanted) <= set(self.study.results))

    @property
    def can_train(self) -> bool:
        hopeless = self.study is None or (self.study.plan is not None and self.study.dataset is None)
        return not (hopeless or self.is_working or self.is_complete)

    def open_file(self, path: Path) -> None:
        """What is open stays as it is unless the new table can be read."""

        def read(progress: Progress) -> Iterator[Study]:
            progress.begin(f"Reading {path.name}")
            study = planned(Study(open_table(path)))
            progress.check()
            yield study

        self.reading.start(read, lambda study: self._begin(study, path))

    def set_target(self, name: str) -> None:
        if self.study:
            self.target_is_guessed = False
            task = self.study.choices.task if name == self._choices().target else None
            self._choose(replace(self.study.choices, target=name, task=task))

    def set_task(self, task: Task) -> None:
        self._choose(replace(self._choices(), task=task))

    def use_columns(self, names: tuple[str, ...]) -> None:
        self._choose(self._choices().using(names))

    def ignore_columns(self, names: tuple[str, ...]) -> None:
        self._choose(self._choices().ignoring(names))

    def use_all(self, names: tuple[str, ...]) -> None:
        """Undo the user's own exclusions. An identifier and the like come back only one by one."""
        if self.study and self.study.choices.ignored & set(names):
            self._choose(replace(self._choices(), ignored=self.study.choices.ignored - set(names)))

    def change_settings(self, **changes: Any) -> None:
        if self.study and (settings := replace(self.study.settings, **changes)) != self.study.settings:
            self._advance(self.study.with_settings(settings))

    def want(self, *extras: Analysis[Any]) -> None:
        """Compute these beside the Overview, now and for every later forest."""
        self._wanted = (*OVERVIEW, *extras)
        if self.study and self.study.is_grown:
            self._advance(self.study)
        elif self.study and self.is_working:
            self._advance(self.study, math.inf)

    def accept(self, offer: Offer) -> None:
        commands: dict[Change, Callable[[Any], None]] = {
            Change.USE_COLUMNS: self.use_columns,
            Change.IGNORE_COLUMNS: self.ignore_columns,
            Change.SET_TASK: self.set_task,
            Change.SET_TREES: lambda n_trees: self.change_settings(n_trees=n_trees),
        }
        commands[offer.change](offer.value)

    def train(self) -> None:
        if self.study and not self.is_complete:
            self._advance(self.study, math.inf)

    def stop(self) -> None:
        self.reading.abandon()
        self.training.stop()

    def close(self) -> None:
        self.stop()
        self.training.close()
        self.reading.close()

    def _begin(self, study: Study, path: Path) -> None:
        previous = self.study.settings if self.study else Settings()
        self.training.abandon()
        self.study, self._wanted = study.with_settings(Settings(seed=previous.seed)), OVERVIEW
        self.growing, self.target_is_guessed = None, True
        self.opened.emit(path)
        self._advance(self.study)

    def _choices(self) -> Choices:
        """The user's choices with the target pinned, so that ticking a feature cannot change the guess."""
        assert self.study
        choices, plan = self.study.choices, self.study.plan
        return replace(choices, target=plan.roles.target) if plan else choices

    def _choose(self, choices: Choices) -> None:
        if self.study and choices != self.study.choices:
            self._advance(self.study.with_choices(choices))

    def _advance(self, study: Study, patience: float | None = None) -> None:
        wanted, seconds = self._wanted, PATIENCE_SECONDS if patience is None else patience

        def work(progress: Progress) -> Iterator[Study]:
            ready = study
            if not ready.plan:
                progress.begin("Checking the columns")
                yield (ready := planned(ready))
            self._wait_for_kernels(progress)
            yield from self._pipeline.complete(ready, wanted, progress, seconds)

        self.study, self.growing, self.seconds_needed = study, None, None
        self.training.start(work, self._accept_study)

    def _accept_study(self, study: Study) -> None:
        self.study, self.growing = study, None
        self.changed.emit()

    def _follow_training(self) -> None:
        if self.is_working:
            self._frames.start()
        else:
            self._frames.stop()
            self.growing = None
        self.changed.emit()

    def _show_growth(self) -> None:
        progress, study = self.training.progress, self.study
        if (
            progress
            and study
            and study.dataset
            and not study.is_grown
            and progress.snapshot is not self.growing
        ):
            self.growing = progress.snapshot
            self.changed.emit()

    def _training_failed(self, error: Exception) -> None:
        if isinstance(error, WouldTakeLong):
            self.seconds_needed = error.seconds
            self.changed.emit()
        else:
            self.failed.emit(error)
