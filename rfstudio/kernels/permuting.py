"""Permutation importance, tree by tree.

One shuffle of a tree's out-of-bag rows gives each row a donor, and shuffling a feature means reading it
from the donor. That can change the row's leaf only from the first node on its path where the two values
go different ways, so only those detours are walked.
"""

from typing import NamedTuple

import numpy as np

from rfstudio.kernels.jit import ix, kernel, step
from rfstudio.kernels.layout import FLAG_BITS, Array, Membership, Trees
from rfstudio.kernels.random import PERMUTING, below, start_stream
from rfstudio.kernels.routing import (
    WALKER_BITS,
    WALKER_MASK,
    WALKERS,
    Walkers,
    allocate_walkers,
    descend,
    goes_right,
)


class Losses(NamedTuple):
    """One entry for each feature that a tree uses, in tree order."""

    tree: Array
    feature: Array
    increase: Array  # [entry, class]; correct votes lost or, in one column, squared error gained
    n_out_of_bag: Array  # [tree, class]


class Shuffle(NamedTuple):
    random: Array
    rows: Array  # the tree's out-of-bag rows
    donors: Array
    feature_entry: Array  # by feature; its latest entry in `Losses`
    left_in_batch: Array  # [walker, entry within the tree]; the last batch in which it took that detour
    paths: Walkers
    detours: Walkers


def allocate_shuffle(n_rows: int, n_features: int, most_features_used: int) -> Shuffle:
    return Shuffle(
        random=np.zeros(1, np.uint64),
        rows=np.empty(n_rows + 1, np.uint32),
        donors=np.empty(n_rows + 1, np.uint32),
        feature_entry=np.full(n_features, -1, np.int64),
        left_in_batch=np.zeros((WALKERS, most_features_used), np.uint32),
        paths=allocate_walkers(),
        detours=allocate_walkers(),
    )


@kernel
def permutation_losses(
    trees: Trees,
    members: Membership,
    values: Array,
    target: Array,
    n_classes: int,
    seed: int,
    first_tree: int,
    shuffle: Shuffle,
    losses: Losses,
    stop: Array,
) -> int:
    """Fill the zeroed `losses`, and return its number of entries."""
    n_entries = batch = 0
    for tree in range(len(members.draws)):
        nodes = trees.nodes[trees.first_node[tree] : trees.first_node[tree + 1]]
        first_entry, n_entries = n_entries, _list_features(nodes, tree, shuffle, losses, n_entries)
        start_stream(shuffle.random, seed, first_tree + tree, PERMUTING)
        n_rows = _choose_donors(members.draws[tree], shuffle)
        for i in range(n_rows):
            losses.n_out_of_bag[tree, int(target[shuffle.rows[i]]) if n_classes else 0] += 1

        for start in range(0, n_rows if len(nodes) > 1 else 0, WALKERS):
            if stop[0]:
                return 0
            batch += 1
            n_moving = _start_paths(shuffle, start, min(WALKERS, n_rows - start))
            while n_moving > 0:
                n_moving, n_detours = _advance(
                    nodes, trees.level_sets, values, shuffle, n_moving, first_entry, batch
                )
                descend(nodes, trees.level_sets, values, shuffle.detours, n_detours, True)
                _score_detours(nodes, members.leaves[tree], target, n_classes, shuffle, n_detours, losses)
    return n_entries


@step
def _list_features(nodes: Array, tree: int, shuffle: Shuffle, losses: Losses, first_entry: int) -> int:
    n_entries = first_entry
    for index in range(len(nodes)):
        feature = nodes[index]["test"] >> FLAG_BITS
        if (shuffle.feature_entry[feature] < first_entry) & (nodes[index]["left"] != 0):
            shuffle.feature_entry[feature] = n_entries
            losses.tree[n_entries] = tree
            losses.feature[n_entries] = feature
            n_entries += 1
    return n_entries


@step
def _choose_donors(draws: Array, shuffle: Shuffle) -> int:
    n_rows = 0
    for row in range(len(draws)):
        shuffle.rows[ix(n_rows)] = row
        n_rows += draws[row] == 0
    for i in range(n_rows):
        other = ix(below(shuffle.random, i + 1))
        shuffle.donors[i] = shuffle.donors[other]
        shuffle.donors[other] = shuffle.rows[i]
    return n_rows


@step
def _start_paths(shuffle: Shuffle, start: int, count: int) -> int:
    for i in range(count):
        shuffle.paths.row[i] = shuffle.rows[start + i]
        shuffle.paths.donor[i] = shuffle.donors[start + i]
        shuffle.paths.moving[i] = i
    return count


@step
def _advance(
    nodes: Array, level_sets: Array, values: Array, shuffle: Shuffle, count: int, first_entry: int, batch: int
) -> tuple[int, int]:
    """Move each row one level along its own path. Return how many go on, and how many detours begin."""
    paths, detours = shuffle.paths, shuffle.detours
    n_kept = n_detours = 0
    for i in range(count):
        walker, node = paths.moving[i] & WALKER_MASK, nodes[ix(paths.moving[i] >> WALKER_BITS)]
        row, donor = paths.row[walker], paths.donor[walker]
        left, feature = np.int64(node["left"]), np.int64(node["test"] >> FLAG_BITS)
        own_way = goes_right(node, values[row, feature], level_sets)
        donor_way = goes_right(node, values[donor, feature], level_sets)

        entry = ix(shuffle.feature_entry[feature] - first_entry)
        last_left = shuffle.left_in_batch[walker, entry]
        shuffle.left_in_batch[walker, entry] = max(last_left, batch * (own_way != donor_way))
        detour = ix(n_detours)
        detours.row[detour] = row
        detours.donor[detour] = donor
        detours.swapped[detour] = feature
        detours.node[detour] = left + donor_way
        n_detours += (own_way != donor_way) & (last_left != batch)

        paths.moving[ix(n_kept)] = (left + own_way) << WALKER_BITS | walker
        n_kept += nodes[ix(left + own_way)]["left"] != 0
    return n_kept, n_detours


@step
def _score_detours(
    nodes: Array, leaves: Array, target: Array, n_classes: int, shuffle: Shuffle, count: int, losses: Losses
) -> None:
    detours = shuffle.detours
    for i in range(count):
        actual = target[detours.row[i]]
        before = nodes[leaves[detours.row[i]]]["value"] - actual
        after = nodes[ix(detours.node[i])]["value"] - actual
        entry = ix(shuffle.feature_entry[ix(detours.swapped[i])])
        if n_classes:
            losses.increase[entry, ix(int(actual))] += int(after != 0) - int(before != 0)
        else:
            losses.increase[entry, 0] += after * after - before * before
