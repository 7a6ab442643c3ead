import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from rfstudio.forest.ranking import rank_columns
from rfstudio.progress import Progress
from rfstudio.threads import Workers
from tests import tables


def read_ranks(columns, n_rows, first, step, width):
    return columns.ranks[first + step * np.arange(n_rows)[:, None] + np.arange(width)] @ 256 ** np.arange(
        width
    )


def checked_columns(values):
    with Workers(2) as workers:
        columns = rank_columns(tables.dataset(values, np.zeros(len(values))), workers, Progress())
    for feature, column in enumerate(values.T):
        distinct = np.unique(column[~np.isnan(column)])
        width = int(columns.width[feature])
        ranks = read_ranks(columns, len(column), columns.first_byte[feature], width, width)
        if columns.row_bytes:
            by_row = read_ranks(columns, len(column), columns.first_by_row[feature], columns.row_bytes, width)
            assert np.array_equal(by_row, ranks)
        counts = np.bincount(ranks)
        assert columns.usual_rank[feature] == (counts.argmax() if counts.max() >= 0.6 * len(column) else -1)
        assert np.array_equal(ranks, np.searchsorted(distinct, column))  # which puts NaN last
        assert columns.missing_rank[feature] == len(distinct)
        assert np.array_equal(columns.distinct[columns.first_distinct[feature] :][: len(distinct)], distinct)
    return columns


@given(arrays(float, array_shapes(min_dims=2, max_dims=2), elements=st.floats(allow_infinity=False)))
def test_ranks_count_the_distinct_values_below_and_gaps_come_last(values):
    checked_columns(values)


@pytest.mark.parametrize(("with_gap", "widths"), [(False, [1, 1, 2, 2, 2, 3]), (True, [1, 2, 2, 2, 3, 3])])
def test_each_feature_takes_the_fewest_bytes_that_hold_its_ranks(with_gap, widths):
    values = np.arange(100_000.0)[:, None] % [255, 256, 257, 65_535, 65_536, 65_537]
    if with_gap:
        values[0] = np.nan
    columns = checked_columns(values)
    assert (columns.width.tolist(), columns.row_bytes) == (widths, sum(widths))


@pytest.mark.parametrize("origin", [1.0, -1e15, 5e-324, np.finfo(float).max])
def test_values_that_differ_only_in_their_last_bits_keep_their_order(origin):
    steps = np.random.default_rng(0).integers(300, size=(500, 2))
    values = (np.abs(origin).view(np.int64) + steps * (1 if origin < 2 else -1)).view(float) * np.sign(origin)
    values[::50] = np.nan
    checked_columns(values)
