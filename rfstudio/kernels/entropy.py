"""Scores cuts by entropy, in bits.

With f(x) = x log2(x), the entropy of a set of draws, summed over them, is f(size) - sum of f(class count).
"""

from typing import Any

import numpy as np

from rfstudio.kernels import simd
from rfstudio.kernels.jit import ix, step
from rfstudio.kernels.layout import Array
from rfstudio.kernels.scratch import LOW_HALF, RANK_SHIFT, Node, Scratch


@step
def _f(table: Array, x: float) -> float:
    return table[ix(int(x))] if x < len(table) else x * np.log2(x)


@step
def _divided(table: Array, left: float, total: float) -> float:
    return _f(table, left) + _f(table, total - left)


@step
def divided_in_lanes(scratch: Scratch, left: Any, total: float) -> Any:
    """Return f(left) + f(total - left) - f(total) for lanes of whole numbers, all within `scratch.x_log_x`."""
    places, table = scratch.items, scratch.x_log_x
    simd.store(places, 0, left)
    simd.store(places, simd.WIDE, simd.filled(int(total)) - left)
    return simd.take(table, places, 0) + simd.take(table, places, simd.WIDE) - table[ix(int(total))]


@step
def entropy_gain(scratch: Scratch, node: Node, left_weight: float) -> float:
    """Return H(node) - (l H(left) + r H(right)) / (l + r) for the cut in `scratch.class_left`."""
    table = scratch.x_log_x
    gain = _f(table, node.weight) - _divided(table, left_weight, node.weight)
    for label in range(node.n_labels):
        total = scratch.class_total[label]
        gain += _divided(table, scratch.class_left[label], total) - _f(table, total)
    return gain / node.weight


@step
def scan_by_entropy(
    scratch: Scratch, items: Array, count: int, node: Node, min_leaf: int, score: float
) -> tuple[float, int, float]:
    table, last_left = scratch.x_log_x, -1
    for label in range(node.n_labels):
        scratch.class_left[label] = 0.0
    by_classes = _f(table, node.weight)  # the part of the gain that does not depend on the sides' sizes
    left_weight = best_weight = 0.0
    for i in range(count - 1):
        slot = items[i] & LOW_HALF
        weight, row_label = scratch.weight[slot], scratch.label[slot]
        before, total = scratch.class_left[row_label], scratch.class_total[row_label]
        by_classes += _divided(table, before + weight, total) - _divided(table, before, total)
        scratch.class_left[row_label] = before + weight
        left_weight += weight
        gain = (by_classes - _divided(table, left_weight, node.weight)) / node.weight
        between_values = (items[i] ^ items[i + 1]) >> RANK_SHIFT != 0
        if (gain > score) & between_values & (min(left_weight, node.weight - left_weight) >= min_leaf):
            score, last_left, best_weight = gain, i, left_weight
    return score, last_left, best_weight
