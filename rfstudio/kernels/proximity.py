"""Products with the proximity matrix, from leaf membership alone."""

from typing import NamedTuple

import numpy as np

from rfstudio.kernels.jit import ix, kernel
from rfstudio.kernels.layout import WITHHELD, Array, Membership


class LeafLists(NamedTuple):
    """For some trees, the rows that count in each and the leaves they stand in."""

    first_entry: Array  # int64, one entry more than there are trees
    rows: Array  # uint32
    leaves: Array  # uint32; a node within the tree
    n_nodes: Array  # int64, by tree


@kernel
def add_leaf_sums(lists: LeafLists, vector: Array, sums: Array, product: Array) -> None:
    """product += Z Z' vector, where Z marks which row stands in which leaf. `sums` is scratch."""
    for tree in range(len(lists.n_nodes)):
        start, count = lists.first_entry[tree], lists.first_entry[tree + 1] - lists.first_entry[tree]
        for node in range(lists.n_nodes[tree]):
            sums[node] = 0.0
        for i in range(count):
            sums[lists.leaves[ix(start + i)]] += vector[lists.rows[ix(start + i)]]
        for i in range(count):
            product[lists.rows[ix(start + i)]] += sums[lists.leaves[ix(start + i)]]


@kernel
def add_gap_weights(members: Membership, leaves: Array, weights: Array) -> None:
    """In each tree whose entry in `leaves` is not -1, share out a weight of 1 among that leaf's draws."""
    for tree in range(len(leaves)):
        if leaves[tree] < 0:
            continue
        leaf, total = np.uint32(leaves[tree]), 0
        for row in range(len(weights)):
            draws = members.draws[tree, row]
            total += draws * ((members.leaves[tree, row] == leaf) & (draws != WITHHELD))
        share = 1 / total
        for row in range(len(weights)):
            draws = members.draws[tree, row]
            weights[row] += share * (draws * ((members.leaves[tree, row] == leaf) & (draws != WITHHELD)))
