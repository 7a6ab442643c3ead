"""The one rule that sends a row down a tree.

Rows descend a level at a time, many together. Their steps are independent and free of branches, so the
processor overlaps them.
"""

from typing import Any, NamedTuple

import numpy as np

from rfstudio.kernels.jit import ix, kernel, step
from rfstudio.kernels.layout import (
    FLAG_BITS,
    IS_CATEGORY,
    MISSING_GOES_RIGHT,
    WITHHELD,
    Array,
    Membership,
    Trees,
)

WALKER_BITS = 8
WALKERS = 1 << WALKER_BITS
WALKER_MASK = WALKERS - 1


class Walkers(NamedTuple):
    row: Array
    node: Array
    swapped: Array  # the feature that is read from `donor` instead
    donor: Array
    moving: Array  # node << WALKER_BITS | walker, for those not yet known to stand in a leaf


def allocate_walkers() -> Walkers:
    row, donor = np.zeros((2, WALKERS), np.uint32)
    node, swapped, moving = np.zeros((3, WALKERS), np.int64)
    return Walkers(row, node, swapped, donor, moving)


@step
def goes_right(node: Any, value: float, level_sets: Array) -> bool:
    is_gap, gaps_go_right = value != value, node["test"] & MISSING_GOES_RIGHT != 0
    if node["test"] & IS_CATEGORY:
        return gaps_go_right if is_gap else not _is_listed(level_sets, int(node["value"]), value)
    return (value > node["value"]) | (is_gap & gaps_go_right)


@step
def _is_listed(level_sets: Array, start: int, level: float) -> bool:
    place, remaining = start + 1, level_sets[ix(start)] + 0
    while remaining > 1:
        half = remaining >> 1
        place += half * (level_sets[ix(place + half)] <= level)
        remaining -= half
    return remaining == 1 and level_sets[ix(place)] == level


@step
def descend(nodes: Array, level_sets: Array, values: Array, walkers: Walkers, count: int, swap: bool) -> None:
    """Take the first `count` walkers from their nodes to their leaves."""
    for i in range(count):
        walkers.moving[i] = walkers.node[i] << WALKER_BITS | i
    while count > 0:
        n_kept = 0
        for i in range(count):
            walker, here = walkers.moving[i] & WALKER_MASK, walkers.moving[i] >> WALKER_BITS
            node = nodes[ix(here)]
            left, feature = np.int64(node["left"]), np.int64(node["test"] >> FLAG_BITS)
            own_row, donor = walkers.row[walker], walkers.donor[walker]
            row = donor if swap and feature == walkers.swapped[walker] else own_row
            child = left + goes_right(node, values[row, feature], level_sets)
            walkers.node[walker] = here
            walkers.moving[ix(n_kept)] = child << WALKER_BITS | walker
            n_kept += left != 0
        count = n_kept


@kernel
def find_leaves(trees: Trees, values: Array, members: Membership, walkers: Walkers) -> None:
    """Fill in the leaf of every row that a tree did not draw."""
    for tree in range(len(members.draws)):
        nodes = trees.nodes[trees.first_node[tree] :]
        row = 0
        while row < len(values):
            count = 0
            while row < len(values) and count < WALKERS:
                walkers.row[ix(count)] = row
                walkers.node[ix(count)] = 0
                draws = members.draws[tree, ix(row)]
                count += (draws == 0) | (draws == WITHHELD)
                row += 1
            descend(nodes, trees.level_sets, values, walkers, count, False)
            for i in range(count):
                members.leaves[tree, walkers.row[i]] = walkers.node[i]
