"""Divides a category's levels where there are more than two classes, from the levels' summed loads.

It tries the same subsets as `categories`, several at once. The loads must have one word.
"""

import math

import numpy as np

from rfstudio.kernels import simd
from rfstudio.kernels.histograms import count_smaller, first_bin_with, score_bins, score_cuts
from rfstudio.kernels.jit import ix, step
from rfstudio.kernels.levels import HIGHEST_RANK
from rfstudio.kernels.scratch import FEW_ENTRIES, MAX_LEVELS_FOR_ALL_SUBSETS, Cut, Node, Packing, Scratch
from rfstudio.kernels.simd import WIDE, load, store

# The lanes hold the subsets of the first two levels.
_WITH_FIRST, _WITH_SECOND = np.array([0, -1, 0, -1]), np.array([0, 0, -1, -1])


@step
def divide_levels(scratch: Scratch, count: int, node: Node, packing: Packing, min_leaf: int) -> Cut:
    """Rank up to FEW_ENTRIES `scratch.levels` so that the best subset comes first, and return the cut after it."""
    if count <= MAX_LEVELS_FOR_ALL_SUBSETS:
        score, left_weight = _try_all_subsets(scratch, count, node, packing, min_leaf)
    else:
        score, left_weight = _try_orderings(scratch, count, node, packing, min_leaf)
    return Cut(score, left_weight, 0, False, 0, math.nan)


@step
def _try_all_subsets(
    scratch: Scratch, count: int, node: Node, packing: Packing, min_leaf: int
) -> tuple[float, float]:
    """Score every subset without the last level. A subset's number has a bit for each level that it holds."""
    bins, loads, n_subsets = scratch.bins, scratch.levels.load, 1 << (count - 1)
    store(bins.sum, 0, (load(_WITH_FIRST, 0) & loads[0]) + (load(_WITH_SECOND, 0) & loads[1]))
    for level in range(2, count - 1):
        for first in range(0, 1 << level, WIDE):
            store(bins.sum, (1 << level) + first, load(bins.sum, first) + loads[ix(level)])
    best = simd.filled(-1.0)
    for first in range(0, n_subsets, WIDE):
        scores, left, _ = score_cuts(scratch, node, packing, first, min_leaf)
        scores = simd.where(simd.first_wide(n_subsets - first), scores, -1.0)
        store(bins.left, first + WIDE, left)
        store(bins.score, first, scores)
        best = simd.larger(best, scores)
    score = simd.largest(best)
    subset = first_bin_with(scratch, score)
    for level in range(count):
        scratch.levels.rank[level] = ~subset >> level & 1
    return score, bins.left[ix(subset + WIDE)]


@step
def _try_orderings(
    scratch: Scratch, count: int, node: Node, packing: Packing, min_leaf: int
) -> tuple[float, float]:
    """Cut along the levels in the order of each class's share in turn."""
    levels, places, mask = scratch.levels, scratch.places, ix((1 << packing.bits) - 1)
    for level in range(count):  # the remainder is the sum of a load's fields, and so its draws
        scratch.level_key[level] = HIGHEST_RANK / (ix(levels.load[level]) % mask)
    score, left_weight = -1.0, 0.0
    for label in range(node.n_labels):
        for level in range(count):
            draws = np.int64(ix(levels.load[level]) >> ix(label * packing.bits) & mask)
            scratch.keys[level] = int(draws * scratch.level_key[level] + 0.5) & -FEW_ENTRIES | level
        count_smaller(scratch.keys, count, places)
        for level in range(count):
            scratch.bins.load[ix(places[level])] = levels.load[level]
        found = score_bins(scratch, node, packing, count, min_leaf)
        if found > score:
            last = first_bin_with(scratch, found)
            score, left_weight = found, scratch.bins.left[ix(last + WIDE)]
            for level in range(count):
                levels.rank[level] = places[level] > last
    return score, left_weight
