"""The out-of-bag record: each row is judged only by the trees that did not draw it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rfstudio.data.dataset import Dataset
from rfstudio.forest.grove import Grove
from rfstudio.forest.votes import Votes, empty_tally
from rfstudio.kernels.layout import Array
from rfstudio.kernels.voting import add_votes

Z_95 = 1.959963984540054


@dataclass(frozen=True, eq=False)
class OobCurve:
    """The error after each tree: the share wrong, or the RMSE. NaN until some row has a vote."""

    sums: Array  # [tree, class, 3]: rows with a vote, their loss, their squared loss
    is_regression: bool

    def __len__(self) -> int:
        return len(self.sums)

    @cached_property
    def error(self) -> Array:
        covered, loss, _ = self.sums.sum(axis=1).T
        return np.sqrt(ratio(loss, covered)) if self.is_regression else ratio(loss, covered)

    @property
    def class_error(self) -> Array:
        return ratio(self.sums[:, :, 1], self.sums[:, :, 0])

    @cached_property
    def interval(self) -> tuple[Array, Array]:
        """95% limits: Wilson's for a share, and for the RMSE normal limits of the MSE's logarithm."""
        n, loss, squared_loss = self.sums.sum(axis=1).T
        mean = ratio(loss, n)
        if self.is_regression:
            reach = Z_95 * np.sqrt(ratio(np.maximum(ratio(squared_loss, n) - mean**2, 0), n - 1))
            factor = np.exp(reach / np.where(mean > 0, mean, 1))
            return np.sqrt(mean / factor), np.sqrt(mean * factor)
        centre = (loss + Z_95**2 / 2) / (n + Z_95**2)
        reach = Z_95 * np.sqrt(loss * (1 - mean) + Z_95**2 / 4) / (n + Z_95**2)
        return np.clip(centre - reach, 0, mean), np.clip(centre + reach, mean, 1)


class OobCounter:
    """Takes groves in tree order."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._tally = empty_tally(dataset.n_rows, dataset.n_classes)
        self._sums: list[Array] = []

    def add(self, grove: Grove) -> None:
        dataset = self._dataset
        sums = np.zeros((len(grove), max(1, dataset.n_classes), 3))
        add_votes(grove.trees, grove.members, dataset.n_classes, self._tally, dataset.target, sums)
        self._sums.append(sums)

    def curve(self) -> OobCurve:
        return OobCurve(np.concatenate(self._sums), not self._dataset.n_classes)

    def votes(self) -> Votes:
        """Shares the counter's arrays, so nothing may be added afterwards."""
        return Votes(*self._tally)


def baseline_error(dataset: Dataset) -> float:
    """The error of always guessing the commonest class, or the mean."""
    if dataset.n_classes:
        return float(1 - dataset.class_sizes.max() / dataset.n_rows)
    return float(np.std(dataset.target - dataset.target[0]))


def ratio(top: Array, bottom: Array) -> Array:
    """NaN where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)
