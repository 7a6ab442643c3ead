"""A forest that is grown only to be judged. It keeps its out-of-bag votes and none of its trees."""

import math

import numpy as np

from rfstudio.data.dataset import Dataset
from rfstudio.forest.ballots import ballots_of
from rfstudio.forest.grove import Grove, Grower
from rfstudio.forest.oob import OobCounter, OobCurve
from rfstudio.forest.settings import Settings
from rfstudio.kernels.layout import Columns
from rfstudio.progress import Progress
from rfstudio.threads import Workers

CLOSE_MARGIN = 0.2
_CELLS_PER_GROVE = 1_000_000
_MAX_TREES_PER_GROVE = 32


class Entrant:
    def __init__(self, dataset: Dataset, columns: Columns, settings: Settings) -> None:
        """`settings` must be resolved."""
        self.settings, self.n_trees = settings, 0
        self._dataset, self._columns, self._counter = dataset, columns, OobCounter(dataset, settings)

    def grow_to(self, n_trees: int, workers: Workers, progress: Progress) -> None:
        dataset, settings, numbers = self._dataset, self.settings, range(self.n_trees, n_trees)
        grower = Grower(dataset, self._columns, settings)

        def grow(batch: range) -> Grove:
            grove = grower.grow(batch, progress)
            ballots_of(grove, dataset, settings.voting, grove.folds is not None)  # while in parallel
            return grove

        cells = dataset.n_rows * settings.rules(dataset).features_per_node * (settings.n_folds or 1)
        per_thread = math.ceil(len(numbers) / workers.n_threads)
        size = max(1, min(_CELLS_PER_GROVE // cells, _MAX_TREES_PER_GROVE, per_thread))
        for grove in workers.map(
            grow, (numbers[start : start + size] for start in range(0, len(numbers), size))
        ):
            self._counter.add(grove)
            self.n_trees = grove.end
            progress.report((grove.end - numbers.start) / len(numbers))

    def error(self) -> tuple[float, tuple[float, float]]:
        """With its 95% limits. If the classes are balanced, it is the mean of their errors."""
        curve = self._counter.curve()
        if self.settings.balance:
            curve = _balanced(curve)
        low, high = curve.interval
        return float(curve.error[-1]), (float(low[-1]), float(high[-1]))

    def smoothed_error(self) -> float:
        """A close vote counts as partly wrong and a tie as half, so that one tree cannot flip a whole row."""
        dataset, votes = self._dataset, self._counter.votes()
        if not dataset.n_classes or not votes.covered.any():
            return self.error()[0]
        margins = votes.margins(dataset.target)[0][votes.covered]
        classes = dataset.target[votes.covered].astype(np.intp)
        weights = 1 / np.bincount(classes)[classes] if self.settings.balance else None
        return float(np.average(np.clip((1 - margins / CLOSE_MARGIN) / 2, 0, 1), weights=weights))


def _balanced(curve: OobCurve) -> OobCurve:
    """The curve's end, as if from the number of equally weighted rows that would be as precise."""
    n_rows, n_wrong, _ = curve.sums[-1, curve.sums[-1, :, 0] > 0].T
    if not len(n_rows):
        return curve
    worth, error = len(n_rows) ** 2 / (1 / n_rows).sum(), (n_wrong / n_rows).mean()
    return OobCurve(worth * np.array([[[1, error, error]]]), False, curve.redundancy)
