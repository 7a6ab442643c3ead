"""Finds the best division of a category's levels, from the node's own in-bag rows.

It serves where `levels` and `class_subsets` cannot: for random cuts, the log-rank score, loads of several words, and
more than FEW_ENTRIES levels with many classes or entropy.

A gap counts as one more level. The lighter side is always made the left one, and only its levels are
stored, so every level that the node never saw follows the heavier child.
"""

import math

from rfstudio.kernels.entropy import entropy_gain
from rfstudio.kernels.jit import step
from rfstudio.kernels.layout import Array, Rules
from rfstudio.kernels.random import below
from rfstudio.kernels.scanning import class_spread, scan
from rfstudio.kernels.scratch import LOW_HALF, MAX_LEVELS_FOR_ALL_SUBSETS, RANK_SHIFT, Cut, Node, Scratch


@step
def best_subset(scratch: Scratch, count: int, node: Node, missing_rank: int, rules: Rules, best: Cut) -> Cut:
    """Return the better of `best` and a category's best cut."""
    n_levels = _find_levels(scratch, count)
    if node.n_labels > 2 and n_levels <= MAX_LEVELS_FOR_ALL_SUBSETS and not rules.random_cuts:
        score, left_weight = _try_all_subsets(scratch, n_levels, node, rules, best.score)
    else:
        score, left_weight = _try_orderings(scratch, n_levels, node, rules, best.score)
    if score <= best.score:
        return best

    lighter_side = 2 * left_weight <= node.weight
    n_left = 0
    for level in range(n_levels):
        if scratch.level_is_left[level] == lighter_side:
            scratch.left_ranks[n_left] = scratch.items[scratch.level_start[level]] >> RANK_SHIFT
            n_left += 1
    gaps_right = scratch.left_ranks[n_left - 1] != missing_rank
    return Cut(score, min(left_weight, node.weight - left_weight), 0, gaps_right, n_left, math.nan)


@step
def _find_levels(scratch: Scratch, count: int) -> int:
    n_levels, previous = 0, -1
    for i in range(count):
        rank = scratch.items[i] >> RANK_SHIFT
        scratch.level_start[n_levels] = i
        n_levels += rank != previous
        previous = rank
    scratch.level_start[n_levels] = count
    return n_levels


@step
def _try_all_subsets(
    scratch: Scratch, n_levels: int, node: Node, rules: Rules, score: float
) -> tuple[float, float]:
    """Walk the subsets in Gray-code order, in which each differs from the last by one level."""
    for label in range(node.n_labels):
        scratch.class_left[label] = 0.0
    subset = best_found = 0
    left_weight = left_squares = overlap = best_weight = 0.0
    for turn in range(1, 1 << (n_levels - 1)):
        level = 0
        while not turn >> level & 1:
            level += 1
        subset ^= 1 << level
        direction = 1.0 if subset >> level & 1 else -1.0
        for i in range(scratch.level_start[level], scratch.level_start[level + 1]):
            slot = scratch.items[i] & LOW_HALF
            row_label, weight = scratch.label[slot], direction * scratch.weight[slot]
            left_squares += weight * (2 * scratch.class_left[row_label] + weight)
            scratch.class_left[row_label] += weight
            overlap += weight * scratch.class_total[row_label]
            left_weight += weight
        right_weight = node.weight - left_weight
        spread = class_spread(node, left_weight, left_squares, overlap)
        if rules.by_entropy:
            spread = entropy_gain(scratch, node, left_weight) * left_weight * right_weight
        if spread > score * left_weight * right_weight and min(left_weight, right_weight) >= rules.min_leaf:
            score, best_found, best_weight = spread / (left_weight * right_weight), subset, left_weight
    for level in range(n_levels):
        scratch.level_is_left[level] = best_found >> level & 1
    return score, best_weight


@step
def _try_orderings(
    scratch: Scratch, n_levels: int, node: Node, rules: Rules, score: float
) -> tuple[float, float]:
    """Scan the levels by mean target or, with more than two classes, by each class's share in turn.

    A random cut deals the levels to two sides, and ranks them by side so that the scan can cut nowhere else.
    """
    best_weight = 0.0
    for label in range(node.n_labels if node.n_labels > 2 and not rules.random_cuts else 1):
        if rules.random_cuts:
            _deal_levels(scratch, n_levels)
        else:
            _rate_levels(scratch, n_levels, label, rules.by_entropy or node.n_labels > 2, rules.by_log_rank)
        _shell_sort(scratch.level_order, scratch.level_key, n_levels)
        count = 0
        for place in range(n_levels):
            level = scratch.level_order[place]
            rank = int(scratch.level_key[level]) if rules.random_cuts else place
            for i in range(scratch.level_start[level], scratch.level_start[level + 1]):
                scratch.spare[count] = rank << RANK_SHIFT | scratch.items[i] & LOW_HALF
                count += 1
        score, last_left, left_weight = scan(scratch, scratch.spare, count, node, rules, score)
        if last_left >= 0:
            best_weight, first_item = left_weight, 0
            for place in range(n_levels):
                level = scratch.level_order[place]
                scratch.level_is_left[level] = first_item <= last_left
                first_item += scratch.level_start[level + 1] - scratch.level_start[level]
    return score, best_weight


@step
def _deal_levels(scratch: Scratch, n_levels: int) -> None:
    n_right = 0
    while not 0 < n_right < n_levels:
        n_right = 0
        for level in range(n_levels):
            side = below(scratch.random, 2)
            scratch.level_key[level] = side
            n_right += side


@step
def _rate_levels(scratch: Scratch, n_levels: int, label: int, by_class: bool, by_log_rank: bool) -> None:
    for level in range(n_levels):
        weight = amount = 0.0
        for i in range(scratch.level_start[level], scratch.level_start[level + 1]):
            slot = scratch.items[i] & LOW_HALF
            weight += scratch.expected[slot] if by_log_rank else scratch.weight[slot]
            if not by_class:
                amount += scratch.amount[slot]
            elif scratch.label[slot] == label:
                amount += scratch.weight[slot]
        scratch.level_key[level] = amount / weight if weight > 0 else -2.0  # below any O/E - 1


@step
def _shell_sort(order: Array, keys: Array, count: int) -> None:
    for i in range(count):
        order[i] = i
    gap = 1
    while 3 * gap + 1 < count // 3:
        gap = 3 * gap + 1
    while gap > 0:
        for i in range(gap, count):
            moving, place = order[i], i
            while place >= gap:
                other = order[place - gap]
                if keys[other] < keys[moving] or (keys[other] == keys[moving] and other < moving):
                    break
                order[place] = other
                place -= gap
            order[place] = moving
        gap //= 3
