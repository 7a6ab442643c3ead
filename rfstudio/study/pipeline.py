"""Computes what a Study lacks. The window and the command line both go through here."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from rfstudio.forest.training import Trainer
from rfstudio.progress import Progress
from rfstudio.study.catalogue import Analysis
from rfstudio.study.plan import make_plan
from rfstudio.study.study import Study


def planned(study: Study) -> Study:
    return study if study.plan else study.with_plan(make_plan(study.table, study.choices))


class Pipeline:
    """Remembers the last trees grown, so use it from one thread at a time."""

    def __init__(self, n_threads: int | None = None) -> None:
        self._n_threads = n_threads
        self._trainer: Trainer | None = None

    def complete(
        self, study: Study, wanted: Iterable[Analysis[Any]], progress: Progress, patience: float = math.inf
    ) -> Iterator[Study]:
        """Yield a planned Study again after each step, so that the first results need not wait."""
        if study.dataset is None:
            return
        fit = study.fit
        if fit is None or not study.is_grown:
            if self._trainer is None or self._trainer.dataset is not study.dataset:
                self._trainer = Trainer(study.dataset, self._n_threads)
            fit = self._trainer.train(study.settings, progress, patience)
            yield (study := study.with_fit(fit))
        for analysis in wanted:
            if analysis not in study.results:
                yield (study := study.with_result(analysis, analysis.run(fit, progress, self._n_threads)))
