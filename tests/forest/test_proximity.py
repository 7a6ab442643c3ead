import numpy as np
import pytest

from rfstudio.forest import proximity
from rfstudio.forest.proximity import Proximity
from rfstudio.progress import Progress
from rfstudio.threads import Workers
from tests import naive, tables

both_kinds = pytest.mark.parametrize("out_of_bag", [False, True], ids=["all trees", "out of bag"])


def written_out(fit, out_of_bag, n_threads=1):
    with Workers(n_threads) as workers:
        operator = Proximity(fit, out_of_bag, workers, Progress())
        return operator.rows, np.array([operator.times(unit) for unit in np.eye(len(operator.rows))])


@both_kinds
@pytest.mark.parametrize("entries_per_share", [20, 1_000_000])
@pytest.mark.parametrize("n_trees", [1, 3, 21])
def test_products_equal_a_direct_count_of_meetings(out_of_bag, n_trees, entries_per_share, monkeypatch):
    monkeypatch.setattr(proximity, "_ENTRIES_PER_SHARE", entries_per_share)
    fit = tables.grow(tables.mixed(50, 3), n_trees, n_threads=2)
    rows, matrix = written_out(fit, out_of_bag)
    expected_rows, expected = naive.proximity(fit, out_of_bag)
    assert np.array_equal(rows, expected_rows)
    assert matrix == pytest.approx(expected)


@both_kinds
def test_the_matrix_is_symmetric_and_positive_semidefinite_with_a_unit_diagonal(out_of_bag):
    _, matrix = written_out(tables.grow(tables.mixed(60)), out_of_bag)
    assert matrix == pytest.approx(matrix.T)
    assert matrix.diagonal() == pytest.approx(1)
    assert np.linalg.eigvalsh(matrix).min() > -1e-9


@both_kinds
def test_threads_change_no_bit_of_a_product(out_of_bag, monkeypatch):
    monkeypatch.setattr(proximity, "_ENTRIES_PER_SHARE", 20)
    fits = {n_threads: tables.grow(tables.mixed(40), 30, n_threads) for n_threads in (1, 3)}
    assert np.array_equal(*(written_out(fit, out_of_bag, n_threads)[1] for n_threads, fit in fits.items()))
