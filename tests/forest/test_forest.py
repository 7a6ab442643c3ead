import numpy as np
import pytest

from tests import naive, tables


@pytest.mark.parametrize("n_classes", tables.TASKS.values(), ids=tables.TASKS)
def test_each_tree_has_one_vote(n_classes):
    fit = tables.grow(tables.mixed(n_classes=n_classes), 12, n_threads=2, min_leaf=5)
    values = tables.mixed(seed=1).values
    by_tree = np.array([tree.predict(values) for tree in naive.trees(fit)])
    votes = fit.forest.predict(values)
    assert votes.predicted == pytest.approx(naive.combine(by_tree, n_classes))
    for number in range(n_classes):
        assert votes.shares[:, number] == pytest.approx((by_tree == number).mean(axis=0))


def test_shares_sum_to_one():
    data = tables.noise(n_classes=5)
    assert tables.grow(data, 7).forest.predict(data.values).shares.sum(axis=1) == pytest.approx(1)


def test_a_tie_goes_to_the_first_class_and_is_flagged():
    votes = tables.grow(tables.noise(), 2).forest.predict(tables.noise(seed=1).values)
    is_tie = votes.totals[:, 0] == 1
    assert is_tie.sum() > 50
    assert np.array_equal(votes.tied, is_tie)
    assert (votes.predicted[is_tie] == 0).all()


def test_threads_and_neighbouring_rows_change_no_bit_of_a_prediction():
    forest, values = tables.grow(tables.mixed(), 40).forest, tables.mixed(10_000, seed=1).values
    expected = forest.predict(values, 1).predicted
    assert np.array_equal(forest.predict(values, 3).predicted, expected)
    assert np.array_equal(forest.predict(values[::-7], 2).predicted, expected[::-7])


def test_no_rows_give_no_predictions():
    assert tables.grow(tables.iris(), 2).forest.predict(np.empty((0, 4))).shares.shape == (0, 3)


def test_the_wrong_number_of_features_never_reaches_a_kernel():
    with pytest.raises(ValueError, match="Expected 4 features, got 3"):
        tables.grow(tables.iris(), 2).forest.predict(np.zeros((5, 3)))
