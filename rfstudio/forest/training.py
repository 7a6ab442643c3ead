"""Grows forests on one dataset, and never grows the same tree twice in a row."""

import math
import threading
import time
from collections.abc import Iterator

from rfstudio import words
from rfstudio.data.dataset import Dataset
from rfstudio.errors import Cancelled
from rfstudio.forest.fit import Fit
from rfstudio.forest.grove import Grove, first_trees, grow_grove
from rfstudio.forest.oob import OobCounter
from rfstudio.forest.ranking import rank_columns
from rfstudio.forest.settings import Settings
from rfstudio.kernels.layout import Columns, Rules
from rfstudio.kernels.scratch import allocate_scratch
from rfstudio.progress import Progress
from rfstudio.threads import Workers

_CELLS_PER_GROVE = 1_000_000  # rows x features per node: some 20 ms of work
_MAX_TREES_PER_GROVE = 32
_SECONDS_BETWEEN_SNAPSHOTS = 0.05
_SECONDS_BEFORE_ESTIMATE = 0.3


class WouldTakeLong(Exception):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"about {words.duration(seconds)}")
        self.seconds = seconds


class Trainer:
    """Tree k depends only on the data, the rules and k. So fewer trees are a slice of the last forest,
    and more trees continue it. Use a Trainer from one thread at a time."""

    def __init__(self, dataset: Dataset, n_threads: int | None = None) -> None:
        self.dataset = dataset
        self._n_threads = n_threads
        self._columns: Columns | None = None
        self._rules: Rules | None = None
        self._groves: list[Grove] = []

    def train(self, settings: Settings, progress: Progress | None = None, patience: float = math.inf) -> Fit:
        """Publishes the OobCurve as it grows. If cancelled, returns the trees so far, if there are any.

        Raises WouldTakeLong once the first trees show that the rest need more seconds than `patience`.
        """
        progress = progress or Progress()
        rules = settings.rules(self.dataset)
        if rules != self._rules:
            self._rules, self._groves = rules, []
        groves, counter = first_trees(self._groves, settings.n_trees), OobCounter(self.dataset)
        for grove in groves:
            progress.check()
            counter.add(grove)

        published = 0.0
        try:
            for grove in self._grow(rules, settings.n_trees, progress, patience):
                groves.append(grove)
                counter.add(grove)
                if time.perf_counter() - published > _SECONDS_BETWEEN_SNAPSHOTS:
                    progress.publish(counter.curve())
                    published = time.perf_counter()
        except Cancelled:
            if not groves:
                raise
        return Fit(self.dataset, rules, tuple(groves), counter.curve(), counter.votes())

    def _grow(self, rules: Rules, n_trees: int, progress: Progress, patience: float) -> Iterator[Grove]:
        first = self._groves[-1].end if self._groves else 0
        if first >= n_trees:
            return
        dataset, per_thread = self.dataset, threading.local()
        with Workers(self._n_threads) as workers:
            if self._columns is None:
                progress.begin("Preparing the columns")
                self._columns = rank_columns(dataset, workers, progress)
            columns = self._columns

            def grow(numbers: range) -> Grove:
                if not hasattr(per_thread, "scratch"):
                    per_thread.scratch = allocate_scratch(columns, dataset.n_rows, dataset.n_classes)
                return grow_grove(dataset, columns, rules, numbers, per_thread.scratch, progress)

            progress.begin(f"Growing {words.count(n_trees, 'tree')}")
            started = time.perf_counter()
            batches = self._batches(rules, range(first, n_trees), workers.n_threads)
            for n_done, grove in enumerate(workers.map(grow, batches), start=1):
                self._groves.append(grove)
                done = (grove.end - first) / (n_trees - first)
                progress.report(done, f"Growing {grove.end:,} of {n_trees:,} trees")
                yield grove
                # Only when every thread has just delivered does the time so far show the true pace.
                elapsed = time.perf_counter() - started
                if n_done % workers.n_threads == 0 and elapsed > _SECONDS_BEFORE_ESTIMATE:
                    if (seconds_left := elapsed * (1 - done) / done) > patience:
                        raise WouldTakeLong(seconds_left)
                    patience = math.inf

    def _batches(self, rules: Rules, numbers: range, n_threads: int) -> Iterator[range]:
        size = _CELLS_PER_GROVE // (self.dataset.n_rows * rules.features_per_node)
        size = max(1, min(size, _MAX_TREES_PER_GROVE, math.ceil(len(numbers) / n_threads)))
        return (numbers[start : start + size] for start in range(0, len(numbers), size))
