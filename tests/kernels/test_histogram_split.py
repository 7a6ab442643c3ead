"""Large nodes, where coarse bins and a bound stand in for sorting, against sorting."""

import numpy as np
import pytest

from rfstudio.forest.ranking import rank_columns
from rfstudio.kernels.scratch import allocate_scratch
from rfstudio.kernels.simd import NARROW
from rfstudio.progress import Progress
from rfstudio.threads import Workers
from tests import naive, tables

COLUMNS = {
    "continuous": lambda rng, n: rng.normal(size=n),
    "few values": lambda rng, n: rng.integers(12, size=n),
    "some hundred values": lambda rng, n: rng.integers(700, size=n),
    "sparse": lambda rng, n: rng.normal(size=n) * (rng.random(n) < 0.2),
    "gaps": lambda rng, n: np.where(rng.random(n) < 0.2, np.nan, rng.normal(size=n)),
    "mostly gaps": lambda rng, n: np.where(rng.random(n) < 0.8, np.nan, rng.normal(size=n)),
}
TARGETS = {
    "number": (0, lambda rng, signal: signal + rng.normal(size=len(signal))),
    "heavy tails": (0, lambda rng, signal: signal + rng.standard_cauchy(size=len(signal)) ** 3),
    "far from zero": (0, lambda rng, signal: 1e6 + np.round(signal)),
    "two classes": (2, lambda rng, signal: signal > rng.normal(size=len(signal))),
    "a rare class": (2, lambda rng, signal: rng.random(len(signal)) < 0.02),
    "four classes": (4, lambda rng, signal: (signal + rng.normal(size=len(signal))) % 4 // 1),
    "several words of classes": (
        18,
        lambda rng, signal: (4 * signal + rng.normal(size=len(signal))) % 18 // 1,
    ),
    "bins only for few values": (
        40,
        lambda rng, signal: (8 * signal + rng.normal(size=len(signal))) % 40 // 1,
    ),
    "too many classes for bins": (
        90,
        lambda rng, signal: (20 * signal + rng.normal(size=len(signal))) % 90 // 1,
    ),
}


def best_gain_in_order(keys, outcomes, draws, min_leaf):
    order = np.argsort(keys)
    centred = draws[:, None] * (outcomes - np.average(outcomes, axis=0, weights=draws))
    left, sums = np.cumsum(draws[order])[:-1], np.cumsum(centred[order], axis=0)[:-1]
    right = draws.sum() - left
    is_allowed = (keys[order][1:] > keys[order][:-1]) & (np.minimum(left, right) >= min_leaf)
    return ((sums**2).sum(axis=1) * (1 / left + 1 / right))[is_allowed].max(initial=-np.inf)


def orderings(feature, column, outcomes, draws):
    if feature.levels is None:
        return [np.nan_to_num(column, nan=side) for side in (np.inf, -np.inf)]
    _, level = np.unique(column, return_inverse=True)
    means = np.bincount(level, draws * outcomes[:, 0]) / np.bincount(level, draws)
    return [np.argsort(np.argsort(means))[level]]


def assert_best_splits(data, n_nodes=60, **settings):
    """Of the largest nodes and of some others."""
    fit = tables.grow(data, 1, features_per_node="all", **settings)
    [tree], outcomes = naive.trees(fit), naive.outcomes(data)
    rows_by_node = {0: np.flatnonzero(tree.draws)}
    for index in tree.splits:
        rows, left = rows_by_node[index], tree.nodes["left"][index]
        goes_left = np.array([tree.child(index, row) == left for row in data.values[rows]])
        rows_by_node[left], rows_by_node[left + 1] = rows[goes_left], rows[~goes_left]
    by_size = sorted(tree.splits, key=lambda index: -len(rows_by_node[index]))
    for index in {*by_size[: n_nodes // 2], *by_size[:: len(by_size) // (n_nodes // 2) + 1]}:
        rows, left = rows_by_node[index], tree.nodes["left"][index]
        own, draws = outcomes[rows] - outcomes[rows[0]], tree.draws[rows]
        best = max(
            best_gain_in_order(keys, own, draws, fit.rules.min_leaf)
            for feature, column in zip(data.schema.features, data.values[rows].T, strict=True)
            for keys in orderings(feature, column, own, draws)
        )
        gain = best_gain_in_order(np.isin(rows, rows_by_node[left]), own, draws, fit.rules.min_leaf)
        assert gain == pytest.approx(best, rel=1e-8, abs=1e-9)
        assert tree.gains[index] * data.n_rows == pytest.approx(gain, rel=1e-7, abs=1e-9)
    return tree


def table(kinds, target, n_rows, seed=0):
    rng, (n_classes, make_target) = np.random.default_rng(seed), TARGETS[target]
    values = np.column_stack([COLUMNS[kind](rng, n_rows) for kind in kinds]).astype(float)
    signal = np.nan_to_num(values[:, -1], nan=0.3)
    return tables.dataset(values, make_target(rng, signal / signal.std()), n_classes)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("kind", COLUMNS)
def test_every_kind_of_column_is_cut_at_its_best(kind, target):
    assert_best_splits(table([kind, kind], target, 1500), max_depth=10)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("min_leaf", [1, 40])
def test_a_long_table_is_narrowed_down_in_several_rounds(target, min_leaf):
    assert_best_splits(table(list(COLUMNS)[::-1], target, 20_000), 8, max_depth=3, min_leaf=min_leaf)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_where_all_cuts_are_nearly_as_good_the_best_is_still_found(n_classes):
    numbers = np.arange(30_000)
    data = tables.dataset(numbers, numbers % (n_classes or 2), n_classes)
    assert_best_splits(data, 4, max_depth=2, sampling="all-rows", n_folds=2, min_leaf=3000)


@pytest.mark.parametrize("n_classes", [0, 2])
@pytest.mark.parametrize("n_levels", [3, 49, 51, 300, 3000])
def test_levels_are_divided_at_the_best_cut_along_their_means(n_levels, n_classes):
    rng = np.random.default_rng(n_levels)
    levels = rng.integers(n_levels, size=(4000, 2))
    target = rng.normal(size=n_levels)[levels[:, 1]] + 2 * rng.normal(size=4000)
    values = np.where(rng.random(levels.shape) < 0.05, np.nan, levels)
    data = tables.dataset(values, target > 0 if n_classes else target, n_classes, [0, 1])
    tree = assert_best_splits(data, max_depth=12)
    assert tree.leaves[:300].tolist() == [tree.path(row)[-1] for row in data.values[:300]]


@pytest.mark.parametrize("n_values", [254, 255, 256])
def test_gaps_on_the_left_are_tried_exactly_where_each_value_just_gets_a_bin(n_values):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        values = np.r_[np.arange(n_values), np.full(40, np.nan)]
        data = tables.dataset(values, rng.integers(4, size=len(values)), 4)
        assert_best_splits(data, max_depth=1, seed=seed)


@pytest.mark.parametrize("n_levels", [15, 16, 17, 33, 49])
def test_the_ranks_of_levels_have_room_for_the_last_pair_of_lanes(n_levels):
    data = tables.dataset(np.arange(n_levels), np.arange(n_levels), 0, [0])
    scratch = allocate_scratch(
        rank_columns(data, Workers(1), Progress()), data.n_rows, 0, data.follow_up, None
    )
    n_entries = n_levels + 1  # with the gaps
    assert len(scratch.levels.rank) >= n_entries + -n_entries % (2 * NARROW)


@pytest.mark.parametrize("n_levels", [12, 60, 300])
@pytest.mark.parametrize("kind", ["a rare class", "an outlier"])
def test_levels_with_like_means_can_be_parted_to_fill_a_leaf(kind, n_levels):
    """The odd level is too light for a leaf, and the others look all alike beside it."""
    levels = np.arange(2 * n_levels) // 2
    target = levels == 3 if kind == "a rare class" else np.where(levels == 3, 1e12, levels % 5)
    data = tables.dataset(levels, target, 2 * (kind == "a rare class"), [0])
    [tree] = naive.trees(tables.grow(data, 1, sampling="all-rows", min_leaf=6, max_depth=1))
    assert 6 <= np.count_nonzero(tree.leaves == tree.leaves[6]) <= 6 + n_levels // 30


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("n_features", [43, 150, 450], ids=["one word", "a few words", "too many to keep"])
def test_columns_of_two_or_three_values_are_cut_at_their_best_by_their_marks(n_features, n_classes):
    rng = np.random.default_rng(n_features)
    values = rng.integers(2 + np.arange(n_features) % 2, size=(150, n_features))
    data = tables.dataset(
        values, (values[:, -3:].sum(axis=1) + rng.random(150)) % (n_classes or 9) // 1, n_classes
    )
    assert len(rank_columns(data, Workers(1), Progress()).marks) == -(-(n_features + n_features // 2) // 64)
    assert_best_splits(data, 12)
