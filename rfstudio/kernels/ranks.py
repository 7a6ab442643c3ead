"""Writes the ranks of columns, and the marks of those with few values."""

import math
from typing import NamedTuple

from rfstudio.kernels import simd
from rfstudio.kernels.jit import ix, kernel, long_kernel
from rfstudio.kernels.layout import Array


class Ranked(NamedTuple):
    """Some features, one after another, as in `Columns`."""

    ranks: Array  # uint8
    distinct: Array
    width: Array
    n_distinct: Array
    has_gaps: Array
    median_rank: Array  # the one that most rows share, if any is
    n_at_median: Array


@kernel
def number_values(values: Array, order: Array, ranked: Ranked, ranks: Array) -> tuple[int, int]:
    """Fill `ranked`, and return how much of its ranks and distinct values is in use.

    Both are -1 unless `order` sorts each row of `values`, in which a gap is infinity. `ranks` is scratch.
    """
    n_bytes, n_stored, n_rows = 0, 0, values.shape[1]
    for feature in range(len(values)):
        rank, previous = -1, math.nan
        for i in range(n_rows):
            row = ix(order[feature, i])
            if values[feature, row] < previous:
                return -1, -1
            rank += values[feature, row] != previous
            ranks[row] = rank
            previous = ranked.distinct[ix(n_stored + rank)] = values[feature, row]
        width, median, n_equal = (simd.bit_length(rank | 1) + 7) >> 3, ranks[order[feature, n_rows // 2]], 0
        for row in range(n_rows):
            n_equal += ranks[row] == median
            simd.store_four_bytes(ranked.ranks, n_bytes + row * width, ranks[row])  # the next covers the rest
        ranked.width[feature], ranked.has_gaps[feature] = width, previous == math.inf
        ranked.n_distinct[feature] = rank + (previous != math.inf)
        ranked.median_rank[feature], ranked.n_at_median[feature] = median, n_equal
        n_bytes, n_stored = n_bytes + n_rows * width, n_stored + ranked.n_distinct[feature]
    return n_bytes, n_stored


@long_kernel
def write_marks(ranks: Array, first_byte: Array, first_mark: Array, marks: Array) -> None:
    """Set the bits in the zeroed `marks`, as `Columns` describes them."""
    for feature in range(len(first_byte)):
        place = first_mark[feature]
        if place >= 0:
            own, words = ranks[first_byte[feature] :], marks[place >> 6]
            for row in range(len(words)):
                words[row] |= ((1 << own[row]) - 1) << (place & 63)
