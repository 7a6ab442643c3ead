"""Whether new rows are like the training rows: in their values, and in how those go together."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from rfstudio.analyses.novelty.attribution import N_TREES_ASKED, find_odd_features, synthetic_shares
from rfstudio.constraints import ANY_SIZE, ByFeature, Shape
from rfstudio.data.dataset import Dataset, against_synthetic
from rfstudio.data.schema import Feature
from rfstudio.forest.fit import Fit
from rfstudio.forest.forest import Forest
from rfstudio.forest.settings import Settings, Voting
from rfstudio.forest.training import Trainer
from rfstudio.kernels.layout import Array
from rfstudio.progress import Progress

N_TREES = 300
MAX_ROWS = 5000
MIN_TREES_REUSED = 100
UNUSUAL_P_VALUE = 0.05
TOLERANCES = (0.1, 5.0)  # the least and the most, in widths of a feature's range
SHARE_TOLERATED = 0.99
_ROUNDING = 1e-9
_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True, eq=False)
class NoveltyModel:
    forest: Forest  # real against synthetic rows
    scores: Annotated[Array, Shape(None, least=0)]  # the real rows' out-of-bag scores, ascending
    lowest: Annotated[ByFeature, ANY_SIZE]  # by feature; NaN for a category, and if there were only gaps
    highest: Annotated[ByFeature, ANY_SIZE]
    margins: Annotated[ByFeature, ANY_SIZE]  # by feature: how far outside its range a value may lie
    # For each level of each category in turn, whether a training row had it.
    seen_levels: Annotated[Array, Shape("levels", dtype=np.bool_)]
    node_shares: Annotated[Array, Shape(None, dtype=np.uint8)]  # see synthetic_shares

    def is_consistent(self, sizes: Mapping[str, int]) -> bool:
        n_nodes = np.concatenate([np.diff(trees.first_node) for trees, _ in self.forest.parts])
        return bool(len(self.node_shares) == n_nodes[:N_TREES_ASKED].sum())


@dataclass(frozen=True, eq=False)
class Novelty:
    """How unlike the training rows each new row is. Where a feature is named, -1 stands for none."""

    scores: Array  # the share of votes for "synthetic"
    p_values: Array
    is_unusual: Array
    is_novel: Array  # unusual, out of range, with an unseen level, or without any value
    out_of_range: Array  # the feature that is farthest out, for the width of its range
    n_out_of_range: Array
    unseen_level: Array  # the first such feature
    n_unseen: Array
    odd_features: Array  # [row, 2]; only for unusual rows


def fit_novelty_model(
    dataset: Dataset,
    settings: Settings,
    progress: Progress,
    n_threads: int | None,
    fit: Fit | None = None,
    time: str | None = None,
) -> NoveltyModel:
    """A `time` counts only if it is far out of range, since every row of a forecast is later than all others."""
    values = dataset.values[: dataset.n_real]
    is_time = np.array([name == time for name in dataset.schema.feature_names])
    progress.begin("Learning what the training rows look like")
    if fit is None or not _can_reuse(fit):
        trainer = Trainer(_real_and_synthetic(dataset, settings.seed, is_time), n_threads)
        growing = progress.part("Learning what the training rows look like", 0, 0.9)
        fit = trainer.train(Settings(N_TREES, seed=settings.seed), growing)
        progress.check()  # a cancelled Trainer returns the trees so far
    scores = fit.oob.shares[: fit.dataset.n_real, 1]
    scores = np.sort(scores[~np.isnan(scores)])

    features = dataset.schema.features
    is_number = np.array([feature.levels is None for feature in features])
    lowest, highest = (np.where(is_number, pick.reduce(values), np.nan) for pick in (np.fmin, np.fmax))
    seen = [np.isin(np.arange(size), values[:, index]) for index, size in _categories(features)]
    seen_levels, margins = np.concatenate([np.empty(0, bool), *seen]), _margins(values, lowest, highest)
    margins = np.where(is_time, np.fmax(margins, highest / 2 - lowest / 2), margins)
    shares = synthetic_shares(fit, progress)
    return NoveltyModel(fit.forest, scores, lowest, highest, margins, seen_levels, shares)


def score_novelty(model: NoveltyModel, values: Array, progress: Progress, n_threads: int | None) -> Novelty:
    """Score rows encoded by the schema. No row's result depends on the others."""
    text = "Looking for novel rows"
    progress.begin(text)
    scores = model.forest.predict(values, n_threads, progress.part(text, 0, 0.7)).shares[:, 1]
    n_as_high = len(model.scores) - np.searchsorted(model.scores, scores - _ROUNDING)
    p_values = (1 + n_as_high) / (len(model.scores) + 1)
    is_unusual = p_values <= UNUSUAL_P_VALUE

    odd_features = np.full((len(values), 2), -1)
    odd_features[is_unusual] = find_odd_features(
        model.forest, model.node_shares, values[is_unusual], progress.part(text, 0.7, 1), n_threads
    )
    blocks = np.array_split(values, values.size // _CELLS_AT_ONCE + 1)
    out_of_range, n_out_of_range = np.hstack([_beyond_range(model, block) for block in blocks])
    is_unseen = _unseen_levels(model, values)
    return Novelty(
        scores,
        p_values,
        is_unusual,
        is_unusual | (n_out_of_range > 0) | is_unseen.any(axis=1) | np.isnan(values).all(axis=1),
        out_of_range,
        n_out_of_range,
        _largest(is_unseen),
        is_unseen.sum(axis=1),
        odd_features,
    )


def _can_reuse(fit: Fit) -> bool:
    return (
        fit.dataset.n_rows > fit.dataset.n_real  # it has synthetic rows already
        and fit.n_trees >= MIN_TREES_REUSED
        and not fit.is_cross_validated
        and fit.settings.voting is Voting.UNIT
        and bool(fit.oob.covered.all())
    )


def _real_and_synthetic(dataset: Dataset, seed: int, is_time: Array) -> Dataset:
    kept = np.sort(np.random.RandomState(seed).permutation(dataset.n_real)[:MAX_ROWS])
    groups = None if dataset.groups is None else np.unique(dataset.groups[kept], return_inverse=True)[1]
    values = dataset.values[kept]
    values[:, is_time] = np.nan
    return against_synthetic(dataset.schema.features, values, dataset.rows[kept], groups)


def _margins(values: Array, lowest: Array, highest: Array) -> Array:
    """Return how far outside its range each feature may lie. The tolerance is what nearly all training rows
    need to fall within the ranges of the other rows."""
    needed = np.zeros(len(values))
    with np.errstate(over="ignore", invalid="ignore"):
        for feature in np.flatnonzero(lowest < highest):
            column = np.ascontiguousarray(values[:, feature])
            for end in (np.nanargmin(column), np.nanargmax(column)):
                others = np.delete(column, end)
                low, high = np.fmin.reduce(others), np.fmax.reduce(others)
                if low < high:
                    excess = max(low - column[end], column[end] - high)
                    needed[end] = np.fmax(needed[end], min(excess / (high - low), TOLERANCES[1]))
        tolerance = np.clip(np.quantile(needed, SHARE_TOLERATED, method="higher"), *TOLERANCES)
        return np.where(lowest < highest, tolerance * highest - tolerance * lowest, _ROUNDING * abs(highest))


def _beyond_range(model: NoveltyModel, values: Array) -> Array:
    """Return each row's feature that is farthest out of range, and how many are out, as [2, row]."""
    with np.errstate(all="ignore"):
        excess = np.maximum(model.lowest - values, values - model.highest)
        is_beyond = excess > model.margins
        worst = _largest(np.where(is_beyond, excess / model.margins, 0))
    return np.array([worst, is_beyond.sum(axis=1)])


def _unseen_levels(model: NoveltyModel, values: Array) -> Array:
    is_unseen, first = np.zeros(values.shape, bool), 0
    for index, size in _categories(model.forest.schema.features):
        seen, column = np.flatnonzero(model.seen_levels[first : first + size]), values[:, index]
        is_unseen[:, index] = ~(np.isnan(column) | np.isin(column, seen))
        first += size
    return is_unseen


def _categories(features: tuple[Feature, ...]) -> list[tuple[int, int]]:
    """Return the place and the number of levels of each category."""
    return [(index, len(each.levels)) for index, each in enumerate(features) if each.levels is not None]


def _largest(marks: Array) -> Array:
    return np.where(marks.any(axis=1), marks.argmax(axis=1), -1)
