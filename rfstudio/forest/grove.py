"""A few consecutive trees: the unit of work, of storage and of progress."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rfstudio.data.dataset import Dataset
from rfstudio.kernels.growing import draw_bootstraps, grow_trees
from rfstudio.kernels.layout import NODE, WITHHELD, Array, Columns, Membership, Rules, Trees
from rfstudio.kernels.routing import allocate_walkers, find_leaves
from rfstudio.kernels.scratch import Scratch
from rfstudio.progress import Progress


@dataclass(frozen=True, eq=False)
class Grove:
    first_tree: int
    trees: Trees
    gains: Array  # by node: the fall in impurity, weighted by the node's share of the draws
    members: Membership

    def __len__(self) -> int:
        return len(self.members.draws)

    @property
    def end(self) -> int:
        return self.first_tree + len(self)

    def head(self, n_trees: int) -> "Grove":
        n_nodes = self.trees.first_node[n_trees]
        trees = Trees(self.trees.first_node[: n_trees + 1], self.trees.nodes[:n_nodes], self.trees.level_sets)
        members = Membership(self.members.draws[:n_trees], self.members.leaves[:n_trees])
        return Grove(self.first_tree, trees, self.gains[:n_nodes], members)


def first_trees(groves: Iterable[Grove], n_trees: int) -> list[Grove]:
    """The same arrays, cut off after `n_trees` trees."""
    kept = (grove for grove in groves if grove.first_tree < n_trees)
    return [grove if grove.end <= n_trees else grove.head(n_trees - grove.first_tree) for grove in kept]


def times_drawn(draws: Array) -> Array:
    return np.where(draws == WITHHELD, 0, draws)


def stop_flag(progress: Progress) -> Array:
    return np.frombuffer(progress.stop_flag, np.uint8)


def grow_grove(
    dataset: Dataset, columns: Columns, rules: Rules, numbers: range, scratch: Scratch, progress: Progress
) -> Grove:
    shape = (len(numbers), dataset.n_rows)
    members = Membership(np.zeros(shape, np.uint16), np.empty(shape, np.uint32))
    draw_bootstraps(rules.seed, numbers.start, members.draws, scratch.random)

    # Room for the largest possible trees costs nothing until it is written to. A row is on the lighter
    # side of a split at most log2(n) times, which bounds the levels stored.
    n_drawn = int(np.count_nonzero(members.draws))
    level_room = n_drawn * (dataset.n_rows.bit_length() + 1) if columns.is_category.any() else 0
    first_node = np.empty(len(numbers) + 1, np.int64)
    trees = Trees(first_node, np.empty(2 * n_drawn, NODE), np.empty(level_room, np.uint32))
    gains = np.empty(2 * n_drawn)
    n_levels = grow_trees(
        columns, dataset.target, rules, numbers.start, members, trees, gains, scratch, stop_flag(progress)
    )
    progress.check()

    n_nodes = first_node[-1]
    trees = Trees(first_node, trees.nodes[:n_nodes].copy(), trees.level_sets[:n_levels].copy())
    find_leaves(trees, dataset.values, members, allocate_walkers())
    return Grove(numbers.start, trees, gains[:n_nodes].copy(), members)
