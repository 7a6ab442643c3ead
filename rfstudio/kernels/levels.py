"""Lets the search for a threshold divide a category, for a number or two classes.

The best subset of levels is then a stretch of them in the order of their mean target (Fisher 1958). So each level
becomes one entry, ranked by its mean. As in `categories`, a gap is a level and the lighter side is the left one.
"""

import math

from rfstudio.kernels.histograms import add_up, count_smaller
from rfstudio.kernels.jit import ix, step
from rfstudio.kernels.scratch import FEW_ENTRIES, Cut, Node, Packing, Scratch
from rfstudio.kernels.simd import bit_length

HIGHEST_RANK = 1 << 29
_MAX_BITS_FOR_TIES = 8


@step
def merge_levels(scratch: Scratch, node: Node, lowest: int, highest: int) -> int:
    """Sum the loads of `scratch.own` in `scratch.levels`, note their ranks in `level_order`, and count them."""
    own, levels, loads = scratch.own, scratch.levels, scratch.level_load
    keys, is_renumbered = own.rank, node.size <= FEW_ENTRIES and highest - lowest > 2 * node.size
    if is_renumbered:
        count_smaller(own.rank, node.size, scratch.places)
        keys, lowest, highest = scratch.places, 0, node.size - 1
        for i in range(node.size):
            scratch.keys[ix(keys[i])] = own.rank[i]
    add_up(loads, keys, own.load, node.size)
    count = 0
    for key in range(lowest, highest + 1):
        levels.load[ix(count)], loads[ix(key)] = loads[ix(key)], 0
        scratch.level_order[ix(count)] = scratch.keys[ix(key)] if is_renumbered else key
        count += levels.load[ix(count)] != 0
    return count


@step
def rank_levels(scratch: Scratch, count: int, packing: Packing, min_leaf: int) -> int:
    """Rank `scratch.levels` by their means, from 0, and return the highest rank. It is 0 if the means are equal."""
    levels, least, most = scratch.levels, math.inf, -math.inf
    for i in range(count):
        amount = (levels.load[i] >> packing.bits) * packing.unit
        mean = scratch.level_key[i] = amount / (levels.load[i] & ((1 << packing.bits) - 1))
        levels.stride[i] = abs(amount)
        least, most = min(least, mean), max(most, mean)
    if least == most:
        return 0
    # A cut between levels of like means can be the best only where one of them is needed to fill a leaf.
    ties = (1 << min(bit_length(count), _MAX_BITS_FOR_TIES)) - 1 if min_leaf > 1 else 0
    for i in range(count):
        rank = int((scratch.level_key[i] - least) / (most - least) * HIGHEST_RANK)
        levels.rank[i] = rank & ~ties | i & ties
    return HIGHEST_RANK + ties


@step
def subset_of(cut: Cut, scratch: Scratch, count: int, node: Node, missing_rank: int) -> Cut:
    """Turn a cut along the ranks of `scratch.levels` into the set of levels on its lighter side."""
    is_lighter, n_left = 2 * cut.left_weight <= node.weight, 0
    for i in range(count):
        scratch.left_ranks[ix(n_left)] = scratch.level_order[i]
        n_left += (scratch.levels.rank[i] <= cut.left_rank) == is_lighter
    gaps_right = scratch.left_ranks[ix(n_left - 1)] != missing_rank
    return Cut(
        cut.score, min(cut.left_weight, node.weight - cut.left_weight), 0, gaps_right, n_left, math.nan
    )
