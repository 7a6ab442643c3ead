"""Judges the risks that a survival forest gives, against follow-up that may be censored."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfstudio.data.dataset import Dataset
from rfstudio.forest.accuracy import Accuracy
from rfstudio.forest.fit import Fit
from rfstudio.forest.risks import times_to_judge
from rfstudio.kernels.layout import EVENT, Array
from rfstudio.progress import Progress
from rfstudio.tasks.follow_up import Incidence, censoring_weights, estimate_incidence, has_event_by
from rfstudio.tasks.task import Z_95
from rfstudio.values import ratio

GROUP_NAMES = {2: ("Lower risk", "Higher risk"), 3: ("Low risk", "Middle risk", "High risk")}
_ROWS_FOR_THREE_GROUPS = 60
_BINS, _EVENTS_PER_BIN = (3, 10), 25
_CURVE_CELLS, _CURVE_TIMES = 4_000_000, (50, 1000)


@dataclass(frozen=True, eq=False)
class BrierCurve:
    times: Array  # the last is the horizon
    losses: Array  # [judged row, time]
    baseline: Array  # by time: of giving every row the table's own risk
    weights: Array

    @property
    def scores(self) -> Array:
        return np.asarray(np.average(self.losses, 0, self.weights))


def risk_groups(accuracy: Accuracy) -> dict[str, Array]:
    """Returns the judged rows in thirds of their mortality, or in halves if they are few. Ties stay together."""
    rows, scores = np.flatnonzero(accuracy.votes.covered), accuracy.pairs[1]
    n_groups = 3 if len(rows) >= _ROWS_FOR_THREE_GROUPS else 2
    groups = _quantile_bins(scores, n_groups)
    return {name: rows[groups == k] for k, name in enumerate(GROUP_NAMES[n_groups]) if (groups == k).any()}


def trace_brier(accuracy: Accuracy) -> BrierCurve:
    """Weighs each row by the inverse of its chance of being uncensored (Graf et al. 1999)."""
    assert accuracy.risks is not None and accuracy.horizon is not None
    times, target = times_to_judge(accuracy.dataset.target, accuracy.horizon), accuracy.pairs[0]
    return brier_of(accuracy.risks[accuracy.votes.covered], target, times, accuracy.weights)


def brier_of(risks: Array, target: Array, times: Array, weights: Array) -> BrierCurve:
    stands_for, has_event = censoring_weights(target, times, weights), has_event_by(target, times)
    guessed = stands_for * (has_event - estimate_incidence(target, weights).at(times)) ** 2
    return BrierCurve(times, stands_for * (has_event - risks) ** 2, np.average(guessed, 0, weights), weights)


def incidence_in(dataset: Dataset, rows: Array) -> Incidence:
    return estimate_incidence(dataset.target[rows], dataset.case_weights[rows])


def horizon_bins(accuracy: Accuracy) -> pd.DataFrame:
    """Returns sets of equally many rows, by their risk at the horizon, with the risk that each was seen to have."""
    assert accuracy.risks is not None and accuracy.horizon is not None
    risks, target, horizon = accuracy.risks[accuracy.votes.covered, -1], accuracy.pairs[0], accuracy.horizon
    bins = _quantile_bins(
        risks, int(np.clip(has_event_by(target, np.array([horizon])).sum() // _EVENTS_PER_BIN, *_BINS))
    )
    reach, lines = Z_95 * np.sqrt(accuracy.curve.uncertainty.design_effect), []
    for is_own in (bins == number for number in np.unique(bins)):
        seen = estimate_incidence(target[is_own], weights := accuracy.weights[is_own])
        lines.append(
            (
                float(ratio(weights @ risks[is_own], weights.sum())),
                *map(float, (seen.at(horizon), *seen.limits(horizon, reach))),
                is_own.sum(),
                weights.sum(),
            )
        )
    names = ["predicted", "observed", "lower", "upper", "rows", "weight"]
    return pd.DataFrame(lines, columns=names, dtype=float).astype({"rows": int})  # also without any line


def curve_times(fit: Fit) -> Array:
    """Returns the times of the events or, for a long table, evenly many events apart."""
    target = fit.dataset.target
    times, most = (
        np.unique(target.real[target.imag == EVENT]),
        int(np.clip(_CURVE_CELLS // len(target), *_CURVE_TIMES)),
    )
    return times if len(times) <= most else times[np.linspace(0, len(times) - 1, most).round().astype(int)]


def median_times(fit: Fit, values: Array | None, progress: Progress) -> Array:
    """Returns when the risk of encoded rows, or of the training rows, reaches one half; NaN if it never does."""
    times = curve_times(fit)
    if values is None:
        return _medians(fit.risks.of_training(fit.tree_batches, times, progress), times)
    step = _CURVE_CELLS // len(times)
    blocks = (
        fit.risks_of(values[start : start + step], times, progress) for start in range(0, len(values), step)
    )
    return np.concatenate([[], *(_medians(each, times) for each in blocks)])


def _medians(risks: Array, times: Array) -> Array:
    return np.asarray(np.r_[times, np.nan][np.count_nonzero(~(risks >= 0.5), axis=1)])


def _quantile_bins(values: Array, n_bins: int) -> Array:
    edges = np.quantile(values, np.arange(1, n_bins) / n_bins) if len(values) else values
    return np.searchsorted(edges, values, "left")
