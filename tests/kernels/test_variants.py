"""Random cuts, subspaces and the depth limit."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import kstest

from rfstudio.forest.settings import HALF, Sampling, SplitRule
from tests import naive, tables

every_task = pytest.mark.parametrize("n_classes", tables.TASKS.values(), ids=tables.TASKS)


def random_trees(data, n_trees, **settings):
    return naive.trees(tables.grow(data, n_trees, split_rule=SplitRule.RANDOM, **settings))


@pytest.mark.parametrize("share_missing", [0, 0.1])
def test_a_random_threshold_is_uniform_between_the_extremes_of_its_node(share_missing):
    rng = np.random.default_rng(0)
    column = rng.lognormal(size=60)  # skewed, so that uniform ranks would not pass
    target = np.log(column)
    is_gap = rng.random(60) < share_missing
    column[is_gap], target[is_gap] = np.nan, 0
    data, places = tables.dataset(column, target), []
    for tree in random_trees(data, 80):
        rows_by_node = tree.rows_by_node(data.values)
        for index in tree.splits:
            seen, threshold = column[rows_by_node[index]], tree.nodes["value"][index]
            low, high = np.nanmin(seen), np.nanmax(seen)
            if threshold > 1e300:  # sets the gaps apart
                assert np.isnan(seen).any()
                continue
            assert low <= threshold < high
            if not np.isnan(seen).any():  # or the threshold had to beat setting them apart
                places.append((threshold - low) / (high - low))
    assert len(places) > 500
    assert kstest(places, "uniform").pvalue > 0.01


@pytest.mark.parametrize("pair", [(1 + 2**-52, 1 + 2**-51), (-1.7e308, 1.7e308), (0, 5e-324)])
def test_a_random_threshold_separates_any_two_values(pair):
    data = tables.dataset(pair * 10, [0, 1] * 10, 2)
    for tree in random_trees(data, 30, sampling=Sampling.ALL_ROWS):
        assert pair[0] <= tree.nodes["value"][0] < pair[1]


@every_task
def test_gaps_take_the_best_side_of_a_random_threshold(n_classes):
    source = tables.mixed(80, n_classes)
    data = tables.dataset(source.values[:, 3], source.target, n_classes)
    outcomes = naive.outcomes(data)
    for tree in random_trees(data, 30, max_depth=1):
        rows = np.flatnonzero(tree.draws)
        below, is_gap = data.values[rows, 0] <= tree.nodes["value"][0], np.isnan(data.values[rows, 0])
        best = naive.best_gain([below, below | is_gap, is_gap], outcomes[rows], tree.draws[rows])
        assert tree.gains[0] * tree.draws.sum() == pytest.approx(best)


def test_of_several_random_cuts_the_best_is_taken():
    values = tables.noise(60, 4).values
    values[:, 2] = np.arange(60) % 2
    trees = random_trees(tables.dataset(values, values[:, 2], 2), 30, features_per_node="all")
    assert {tree.feature(0) for tree in trees} == {2}


@every_task
def test_every_division_of_a_category_is_equally_likely(n_classes):
    levels = np.arange(40) % 4
    data = tables.dataset(np.where(levels == 3, np.nan, levels), levels % (n_classes or 4), n_classes, [0])
    divisions = Counter()
    for tree in random_trees(data, 1400, max_depth=1, sampling=Sampling.SUBSAMPLE, sample_size=0.9):
        divisions[tuple(tree.leaves[:4] == tree.leaves[0])] += 1
    assert np.array(list(divisions.values())) / 1400 == pytest.approx([1 / 7] * 7, abs=0.035)


@pytest.mark.parametrize("split_rule", SplitRule)
@pytest.mark.parametrize(("choice", "size"), [(1, 1), (3, 3), (HALF, 4)])
def test_each_tree_keeps_to_its_own_random_features(choice, size, split_rule):
    fit = tables.grow(tables.noise(400, 7), 300, features_per_tree=choice, split_rule=split_rule)
    used = [{tree.feature(index) for index in tree.splits} for tree in naive.trees(fit)]
    assert {len(features) for features in used} == {size}
    shares = [np.mean([feature in features for features in used]) for feature in range(7)]
    assert shares == pytest.approx([size / 7] * 7, abs=0.09)


def test_a_subspace_of_constants_gives_one_leaf():
    data = tables.dataset(np.column_stack([np.arange(40), np.zeros(40)]), np.arange(40) % 2, 2)
    trees = naive.trees(tables.grow(data, 200, features_per_tree=1))
    assert np.mean([len(tree.nodes) == 1 for tree in trees]) == pytest.approx(0.5, abs=0.1)


@every_task
@pytest.mark.parametrize("depth", [1, 2, 4])
def test_a_depth_limit_cuts_off_the_unlimited_tree(n_classes, depth):
    data = tables.noise(100, 1, n_classes)
    limited, full = (naive.trees(tables.grow(data, 3, max_depth=limit)) for limit in (depth, None))
    for tree, whole in zip(limited, full, strict=True):
        for row in data.values:
            thresholds = whole.nodes["value"][whole.path(row)[:-1]]
            assert np.array_equal(tree.nodes["value"][tree.path(row)[:-1]], thresholds[:depth])
