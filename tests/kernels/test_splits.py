"""Every node of a tree against a brute-force search over all features."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rfstudio.forest.ranking import rank_columns
from rfstudio.forest.sampling import Sampler
from rfstudio.forest.settings import Impurity
from rfstudio.kernels.layout import WITHHELD
from rfstudio.progress import Progress
from rfstudio.threads import Workers
from tests import naive, tables

every_task = pytest.mark.parametrize("n_classes", tables.TASKS.values(), ids=tables.TASKS)


def best_gain(fit, rows, draws):
    data, min_leaf = fit.dataset, fit.rules.min_leaf
    outcomes = naive.outcomes(data)[rows]
    many_classes = data.n_classes and len(set(data.target[rows])) > 2
    gains = []
    for feature, column in zip(data.schema.features, data.values[rows].T, strict=True):
        if feature.levels is None:
            divisions = naive.threshold_divisions(column)
        elif len(np.unique(column)) <= (8 if many_classes else 11):
            divisions = naive.subset_divisions(column)
        else:
            divisions = naive.ordered_divisions(column, outcomes[:, outcomes.any(axis=0)], draws)
        search = naive.best_entropy_gain if fit.rules.by_entropy else naive.best_gain
        gains.append(search(divisions, outcomes, draws, min_leaf))
    return max(gains)


def assert_best_splits(data, n_trees=2, **settings):
    fit = tables.grow(data, n_trees, features_per_node="all", **settings)
    outcomes = naive.outcomes(data)
    for tree in naive.trees(fit):
        rows_by_node = tree.rows_by_node(data.values)
        measure = naive.entropy if fit.rules.by_entropy else naive.impurity
        impurity = [measure(outcomes[rows], tree.draws[rows]) for rows in rows_by_node]
        for index, rows in enumerate(rows_by_node):
            draws, left = tree.draws[rows], tree.nodes["left"][index]
            may_split = draws.sum() >= fit.rules.min_split and np.ptp(data.target[rows]) > 0
            best = best_gain(fit, rows, draws) if may_split else -np.inf
            if left:
                gain = impurity[index] - impurity[left] - impurity[left + 1]
                assert gain == pytest.approx(best, rel=1e-9, abs=1e-9)
                assert tree.gains[index] == pytest.approx(gain / tree.draws.sum(), rel=1e-9, abs=1e-9)
            else:
                assert best == -np.inf
                assert (tree.leaves[rows] == index).all()
                assert_leaf_value(tree.nodes["value"][index], data, rows, draws)


def assert_leaf_value(value, data, rows, draws):
    if data.n_classes:
        totals = np.bincount(data.target[rows].astype(int), draws)
        assert totals[int(value)] == totals.max()
    else:
        assert value == pytest.approx(np.average(data.target[rows], weights=draws))


@st.composite
def small_tables(draw, with_categories):
    n_rows, n_features = draw(st.integers(2, 40)), draw(st.integers(1, 3))
    n_classes = draw(st.sampled_from([0, 2, 3, 6]))
    categories = draw(st.sets(st.integers(0, n_features - 1), min_size=1)) if with_categories else ()
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    values = np.empty((n_rows, n_features))
    for feature in range(n_features):
        n_values = draw(st.sampled_from([7, 3, 2, 1] if feature in categories else [1000, 7, 2, 1]))
        gaps = rng.random(n_rows) < draw(st.sampled_from([0, 0.2, 0.8, 1]))
        values[:, feature] = np.where(gaps, np.nan, rng.integers(n_values, size=n_rows))
    return tables.dataset(values, rng.integers(n_classes or 20, size=n_rows), n_classes, categories)


@given(small_tables(with_categories=False), st.integers(1, 4), st.integers(2, 8))
def test_numbers_split_at_the_best_allowed_threshold(data, min_leaf, min_split):
    assert_best_splits(data, min_leaf=min_leaf, min_split=min_split)


@given(small_tables(with_categories=True))
def test_categories_split_into_the_best_of_all_subsets(data):
    assert_best_splits(data, min_split=2)


@pytest.mark.parametrize("n_classes", [0, 2])
def test_one_ordering_finds_the_best_subset_for_a_number_or_two_classes(n_classes):
    assert_best_splits(tables.mixed(150, n_classes))


@pytest.mark.parametrize("n_levels", [8, 9, 60])
def test_many_classes_try_all_subsets_up_to_eight_levels_and_then_an_ordering_per_class(n_levels, fix_draws):
    rng = np.random.default_rng(n_levels)
    n_rows = 20 * n_levels
    fix_draws(rng.integers(1, WITHHELD, size=(20, n_rows)))  # uneven draws leave no ties in an ordering
    data = tables.dataset(rng.integers(n_levels, size=n_rows), rng.integers(12, size=n_rows), 12, [0])
    assert_best_splits(data, n_trees=20 if n_levels < 10 else 1)


@pytest.mark.parametrize("impurity", Impurity)
@pytest.mark.parametrize("min_leaf", [1, 30])
@pytest.mark.parametrize("n_levels", [3, 4, 8, 9, 64, 65])
def test_a_few_classes_divide_levels_by_their_summed_loads(n_levels, min_leaf, impurity):
    rng = np.random.default_rng(n_levels)
    levels = np.column_stack([np.arange(390) % n_levels, rng.integers(n_levels, size=390)])
    data = tables.dataset(levels, (levels[:, 0] + rng.geometric(0.5, 390)) % 5, 5, [0, 1])
    assert_best_splits(data, 1, min_leaf=min_leaf, min_split=40, impurity=impurity)


@pytest.mark.parametrize("n_classes", [2, 3, 18])
@pytest.mark.parametrize("n_values", [3, 12, 1000], ids=["marks", "a bin for each value", "sorted"])
def test_entropy_finds_the_best_cut_of_a_large_node(n_values, n_classes):
    rng = np.random.default_rng(n_values)
    values = rng.integers(n_values, size=(500, 3)).astype(float)
    values[:, 1] *= rng.random(500) < 0.3
    values[rng.random(500) < 0.1, 2] = np.nan
    data = tables.dataset(values, rng.integers(n_classes, size=500), n_classes)
    assert_best_splits(data, 1, min_split=200, min_leaf=20, impurity=Impurity.ENTROPY)


@every_task
@pytest.mark.parametrize("n_values", [4, 40], ids=["few values", "more values"])
def test_a_histogram_of_repeated_values_finds_the_best_split(n_classes, n_values):
    rng = np.random.default_rng(1)
    values = np.where(rng.random((400, 2)) < 0.1, np.nan, rng.integers(n_values, size=(400, 2)))
    assert_best_splits(tables.dataset(values, rng.integers(n_classes or 50, size=400), n_classes), 1)


@pytest.fixture
def fix_draws(monkeypatch):
    """Replace the bootstrap by the given counts, [tree, row]."""

    def fix(counts):
        monkeypatch.setattr(Sampler, "draws", lambda _, trees: np.array(counts, np.uint8)[trees])

    return fix


@every_task
@pytest.mark.parametrize(
    ("n_rows", "width", "n_drawn"),
    [(250, 1, 100), (2000, 2, 128), (2000, 2, 129), (2000, 2, 600), (75_000, 3, 200), (75_000, 3, 400)],
)
def test_sorting_scattered_ranks_finds_the_best_split(n_classes, n_rows, width, n_drawn, fix_draws):
    """Up to 128 rows take the small sort. The other samples need a radix sort of two or three passes."""
    rng = np.random.default_rng(2)
    values = np.where(rng.random((n_rows, 2)) < 0.05, np.nan, rng.normal(size=(n_rows, 2)))
    data = tables.dataset(values, rng.integers(n_classes or 50, size=n_rows), n_classes)
    assert rank_columns(data, Workers(1), Progress()).width.tolist() == [width, width]
    draws = np.zeros((1, n_rows), int)
    draws[0, rng.choice(n_rows, n_drawn, replace=False)] = rng.integers(1, 4, size=n_drawn)
    fix_draws(draws)
    assert_best_splits(data, 1, min_leaf=n_drawn // 10)


def test_a_radix_sort_of_a_single_pass_finds_the_best_split():
    rng = np.random.default_rng(3)
    data = tables.dataset(rng.integers(200, size=(400, 2)), rng.integers(5, size=400), 5)
    assert_best_splits(data, 1, min_leaf=10)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("n_values", [21_845, 65_536, 65_537])
def test_values_that_fill_or_overflow_the_histogram_are_split_cleanly(n_classes, n_values, fix_draws):
    values = np.random.default_rng(4).permutation(70_000) % n_values
    fix_draws(np.ones((1, len(values)), int))
    [tree] = naive.trees(tables.grow(tables.dataset(values, values * n_classes // n_values, n_classes), 1))
    assert len(tree.splits) == n_classes - 1


def test_the_largest_count_of_draws_and_the_last_class_keep_apart_in_a_word(fix_draws):
    rng = np.random.default_rng(5)
    fix_draws(rng.choice([100, WITHHELD - 1], size=(1, 30)))
    assert_best_splits(tables.dataset(rng.normal(size=(30, 2)), rng.choice([0, 511, 999], 30), 1000), 1)


@every_task
def test_no_leaf_is_lighter_than_the_minimum(n_classes):
    for tree in naive.trees(tables.grow(tables.mixed(300, n_classes), min_leaf=7)):
        weights = np.bincount(tree.leaves, tree.draws, minlength=len(tree.nodes))
        assert weights[tree.nodes["left"] == 0].min() >= 7


@every_task
def test_with_one_candidate_a_split_is_the_best_for_its_own_feature(n_classes):
    data = tables.noise(60, 4, n_classes)
    outcomes = naive.outcomes(data)
    for tree in naive.trees(tables.grow(data, 3, features_per_node=1)):
        rows_by_node = tree.rows_by_node(data.values)
        for index in tree.splits:
            rows = rows_by_node[index]
            divisions = naive.threshold_divisions(data.values[rows, tree.feature(index)])
            best = naive.best_gain(divisions, outcomes[rows], tree.draws[rows])
            assert tree.gains[index] * data.n_rows == pytest.approx(best)


def test_a_constant_uses_up_a_try_even_where_it_is_known_to_be_constant():
    """So two tries among 30 constants rarely meet both real features, and the better wins half the time."""
    real = tables.noise(300, 2)
    data = tables.dataset(np.column_stack([real.values, np.zeros((300, 30))]), real.target, 2)
    outcomes, took_the_better = naive.outcomes(data), []
    for tree in naive.trees(tables.grow(data, 10, features_per_node=2, min_split=40)):
        rows_by_node = tree.rows_by_node(data.values)
        for index in tree.splits:
            rows = rows_by_node[index]
            divisions = map(naive.threshold_divisions, real.values[rows].T)
            gains = [naive.best_gain(each, outcomes[rows], tree.draws[rows]) for each in divisions]
            took_the_better.append(tree.feature(index) == np.argmax(gains))
    assert np.mean(took_the_better) == pytest.approx(0.5, abs=0.1)


@given(small_tables(with_categories=False).filter(lambda data: data.n_classes), st.integers(1, 4))
def test_entropy_splits_numbers_and_gaps_at_the_best_allowed_threshold(data, min_leaf):
    assert_best_splits(data, 1, min_leaf=min_leaf, impurity=Impurity.ENTROPY)


@given(small_tables(with_categories=True).filter(lambda data: data.n_classes))
def test_entropy_splits_categories_into_the_best_of_all_subsets(data):
    assert_best_splits(data, 1, impurity=Impurity.ENTROPY)


@pytest.mark.parametrize("n_classes", [2, 5])
def test_entropy_orders_many_levels_and_takes_counts_beyond_its_table(n_classes, fix_draws):
    rng = np.random.default_rng(6)
    fix_draws(rng.integers(1, WITHHELD, size=(1, 900)))
    values = np.column_stack([rng.integers(30, size=900), rng.normal(size=900)])
    data = tables.dataset(values, rng.integers(n_classes, size=900), n_classes, [0])
    assert_best_splits(data, 1, min_split=66_000, impurity=Impurity.ENTROPY)
