"""Working memory for growing trees: allocated once per thread, reused for every node."""

from typing import NamedTuple

import numpy as np

from rfstudio.kernels.jit import LANES
from rfstudio.kernels.layout import Array, Columns

HISTOGRAM_CELLS = 1 << 17
SMALL_SORT_BITS = 7
MAX_DIGIT_BITS = 11

# A sampled row is one word, so that a node's rows are read in sequence: class, draws, row number.
DRAWS_SHIFT, CLASS_SHIFT = 32, 48
DRAWS_MASK = 0xFFFF

# An item is rank << RANK_SHIFT | slot. Slots below the node's size are its rows; those after are
# rows merged by a histogram.
RANK_SHIFT = 32
LOW_HALF = 0xFFFFFFFF

_X_LOG_X = np.arange(1 << 16) * np.log2(np.maximum(np.arange(1 << 16), 1))


class Scratch(NamedTuple):
    random: Array
    pending: Array  # the nodes still to split: node, start, end, features known to be constant, depth
    features: Array  # the draw order, known constants first
    sampled: Array  # the tree's rows; each node owns a range
    ranks: Array  # the node's rows in one feature
    items: Array
    spare: Array
    label: Array  # by slot: the class, renumbered within the node
    weight: Array  # by slot: draws
    amount: Array  # by slot: draws x the target's distance from the node's mean
    small_keys: Array
    digit_counts: Array
    histogram: Array  # all zero between uses
    class_label: Array  # by class; -1 between uses
    label_class: Array
    class_total: Array  # by label
    class_left: Array  # by label
    level_start: Array  # by level present in the node: its first item
    level_key: Array
    level_order: Array
    level_is_left: Array
    left_ranks: Array  # the levels on the left of the best category split so far
    rank_is_left: Array  # all false between uses
    x_log_x: Array  # x log2(x) for small whole x


class Node(NamedTuple):
    """What the split search needs to know about the rows in a node."""

    start: int
    size: int  # distinct rows
    weight: float  # draws
    n_labels: int  # classes present; 0 for regression
    squares: float  # the sum of squared class totals
    prediction: float
    is_pure: bool


class Cut(NamedTuple):
    """A way to divide a node. Its score is the fall in impurity, up to a factor fixed within the node."""

    score: float
    left_weight: float
    left_rank: int  # numbers: the highest rank on the left
    right_rank: int  # numbers: the lowest on the right
    missing_goes_right: bool
    n_left_ranks: int  # categories: how much of `left_ranks` is filled
    threshold: float  # of a random cut; NaN for halfway between the two ranks


NO_CUT = Cut(-1.0, 0.0, 0, 0, False, 0, np.nan)


def allocate_scratch(columns: Columns, n_rows: int, n_classes: int) -> Scratch:
    n_levels = int(columns.missing_rank[columns.is_category].max(initial=0)) + 2
    return Scratch(
        random=np.zeros(1, np.uint64),
        pending=np.empty((n_rows + 1, 5), np.int64),
        features=np.empty(len(columns.width), np.uint32),
        sampled=np.empty(n_rows + 1, np.int64),
        ranks=np.empty(n_rows, np.uint32),
        items=np.empty(n_rows + 1, np.int64),
        spare=np.empty(n_rows + 1, np.int64),
        label=np.empty(2 * n_rows + 1, np.uint16),
        weight=np.empty(2 * n_rows + 1),
        amount=np.empty(2 * n_rows + 1),
        small_keys=np.empty((1 << SMALL_SORT_BITS) + LANES, np.int32),
        digit_counts=np.empty(1 << MAX_DIGIT_BITS, np.uint32),
        histogram=np.zeros(HISTOGRAM_CELLS),
        class_label=np.full(n_classes, -1, np.int64),
        label_class=np.empty(n_classes, np.int64),
        class_total=np.empty(n_classes),
        class_left=np.empty(n_classes),
        level_start=np.empty(n_levels, np.int64),
        level_key=np.empty(n_levels),
        level_order=np.empty(n_levels, np.int64),
        level_is_left=np.empty(n_levels, np.bool_),
        left_ranks=np.empty(n_levels, np.int64),
        rank_is_left=np.zeros(n_levels, np.bool_),
        x_log_x=_X_LOG_X,
    )
