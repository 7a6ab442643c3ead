"""Chooses the split of one node, records it, and divides the node's rows."""

import math
import sys
from typing import Any

from rfstudio.kernels.categories import best_subset
from rfstudio.kernels.jit import ix, step
from rfstudio.kernels.layout import FLAG_BITS, IS_CATEGORY, MISSING_GOES_RIGHT, Array, Columns, Rules
from rfstudio.kernels.ordering import gather_ranks, order_items
from rfstudio.kernels.random import below
from rfstudio.kernels.random_cuts import GAP_RANK, draw_threshold, in_real_ranks
from rfstudio.kernels.scanning import best_threshold
from rfstudio.kernels.scratch import NO_CUT, Cut, Node, Scratch

_ABOVE_EVERY_VALUE = sys.float_info.max


@step
def choose_split(
    columns: Columns, rules: Rules, scratch: Scratch, node: Node, n_known: int
) -> tuple[int, Cut, int]:
    """Try p features, and more until one can split. Return it (or -1), its cut, and the constants' count.

    `scratch.features` holds the constants, then the features tried here, then the rest. Drawing one of
    the `n_known` constants inherited from the parent uses up a try, but costs no look at the rows.
    """
    features, n_features = scratch.features, rules.features_per_tree
    best_feature, best = -1, NO_CUT
    n_constant = first_untried = known_undrawn = n_known
    n_drawn = 0
    while first_untried < n_features and (n_drawn < rules.features_per_node or best_feature < 0):
        n_drawn += 1
        pick = below(scratch.random, known_undrawn + n_features - first_untried) - known_undrawn
        if pick < 0:
            known_undrawn -= 1
            continue
        feature = features[ix(first_untried + pick)]
        features[ix(first_untried + pick)] = features[ix(first_untried)]
        features[ix(first_untried)] = feature
        lowest, highest = gather_ranks(columns, feature, scratch, node)
        if lowest == highest:
            features[ix(first_untried)] = features[ix(n_constant)]
            features[ix(n_constant)] = feature
            n_constant += 1
        else:
            best, improved = _try_feature(columns, rules, feature, scratch, node, (lowest, highest), best)
            if improved:
                best_feature = feature
        first_untried += 1
    return best_feature, best, n_constant


@step
def _try_feature(
    columns: Columns,
    rules: Rules,
    feature: int,
    scratch: Scratch,
    node: Node,
    span: tuple[int, int],
    best: Cut,
) -> tuple[Cut, bool]:
    (lowest, highest), missing_rank = span, columns.missing_rank[feature]
    is_random = rules.random_cuts and not columns.is_category[feature]
    threshold, last_below = math.nan, 0
    if is_random:
        threshold, last_below = draw_threshold(columns, feature, scratch, node, lowest, highest)
        lowest, highest = 0, GAP_RANK if highest == missing_rank else 1
    count = order_items(scratch, node, lowest, highest, rules.by_entropy)
    if columns.is_category[feature]:
        return best_subset(scratch, count, node, missing_rank, rules, best)
    best, improved = best_threshold(
        scratch, count, node, GAP_RANK if is_random else missing_rank, rules, best
    )
    if is_random and improved:
        best = in_real_ranks(best, threshold, last_below, missing_rank)
    return best, improved


@step
def record_split(
    record: Any, columns: Columns, feature: int, cut: Cut, scratch: Scratch, level_sets: Array, n_stored: int
) -> int:
    """Write the split in the table's own values. Return how much of `level_sets` is now in use."""
    first, missing_rank = columns.first_distinct[feature], columns.missing_rank[feature]
    record["test"] = feature << FLAG_BITS | (MISSING_GOES_RIGHT if cut.missing_goes_right else 0)
    if columns.is_category[feature]:
        n_levels = cut.n_left_ranks - (0 if cut.missing_goes_right else 1)
        record["test"] |= IS_CATEGORY
        record["value"] = n_stored
        level_sets[n_stored] = n_levels
        for i in range(n_levels):
            level_sets[n_stored + 1 + i] = columns.distinct[first + scratch.left_ranks[i]]
        return n_stored + 1 + n_levels
    if cut.right_rank == missing_rank:
        record["value"] = _ABOVE_EVERY_VALUE
    elif not math.isnan(cut.threshold):
        record["value"] = cut.threshold
    else:
        low, high = columns.distinct[first + cut.left_rank], columns.distinct[first + cut.right_rank]
        middle = low / 2 + high / 2
        record["value"] = middle if low <= middle < high else low
    return n_stored


@step
def partition(columns: Columns, feature: int, cut: Cut, scratch: Scratch, node: Node) -> int:
    """Move the left child's rows to the front, keeping their order. Return how many they are."""
    gather_ranks(columns, feature, scratch, node)
    is_category = columns.is_category[feature]
    missing_on_left = -1 if cut.missing_goes_right else columns.missing_rank[feature]
    for i in range(cut.n_left_ranks):
        scratch.rank_is_left[scratch.left_ranks[i]] = True
    n_left = 0
    for i in range(node.size):
        rank, word = scratch.ranks[i], scratch.sampled[ix(node.start + i)]
        if is_category:  # noqa: SIM108
            goes_left = scratch.rank_is_left[rank]
        else:
            goes_left = (rank <= cut.left_rank) | (rank == missing_on_left)
        # Writing to both sides and advancing one avoids a branch that could not be predicted.
        scratch.sampled[ix(node.start + n_left)] = word
        scratch.spare[ix(i - n_left)] = word
        n_left += goes_left
    for i in range(node.size - n_left):
        scratch.sampled[ix(node.start + n_left + i)] = scratch.spare[i]
    for i in range(cut.n_left_ranks):
        scratch.rank_is_left[scratch.left_ranks[i]] = False
    return n_left
