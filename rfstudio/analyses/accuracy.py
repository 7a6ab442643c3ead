"""How good the forest is on rows that its trees never saw."""

from dataclasses import dataclass

import numpy as np

from rfstudio.forest.fit import Fit
from rfstudio.forest.oob import Z_95, baseline_error
from rfstudio.kernels.layout import Array


@dataclass(frozen=True, eq=False)
class Accuracy:
    error: float  # the share wrong, or the RMSE; NaN if no row is out of bag
    interval: tuple[float, float]
    baseline: float
    beats_guessing: bool  # by more than chance would explain
    n_covered: int  # rows with at least one out-of-bag vote; the others are not scored
    n_tied: int
    confusion: Array  # [actual, predicted]; empty for regression
    r_squared: float  # NaN for classes, and for a constant target


def measure_accuracy(fit: Fit) -> Accuracy:
    dataset, covered = fit.dataset, fit.oob.covered
    actual, predicted = dataset.target[covered], fit.oob.predicted[covered]
    confusion, r_squared = np.zeros((dataset.n_classes, dataset.n_classes), np.int64), np.nan
    if dataset.n_classes:
        np.add.at(confusion, (actual.astype(np.int64), predicted.astype(np.int64)), 1)
    elif len(actual) and (variance := np.var(actual - actual[0])) > 0:
        r_squared = float(1 - fit.oob_error**2 / variance)
    (low, high), baseline = fit.curve.interval, baseline_error(dataset)
    beats_guessing = high[-1] < baseline
    if not dataset.n_classes and not beats_guessing and fit.oob_error < baseline:
        beats_guessing = _is_closer_row_by_row(actual, predicted)
    return Accuracy(
        error=fit.oob_error,
        interval=(float(low[-1]), float(high[-1])),
        baseline=baseline,
        beats_guessing=bool(beats_guessing),
        n_covered=len(actual),
        n_tied=int(fit.oob.tied.sum()),
        confusion=confusion,
        r_squared=r_squared,
    )


def _is_closer_row_by_row(actual: Array, predicted: Array) -> bool:
    """A few huge values widen the RMSE's interval past any baseline; paired absolute errors still decide."""
    gain = np.abs(actual - np.median(actual)) - np.abs(actual - predicted)
    return len(gain) > 1 and gain.mean() > Z_95 * gain.std(ddof=1) / np.sqrt(len(gain))
