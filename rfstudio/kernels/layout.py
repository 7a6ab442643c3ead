"""The arrays that kernels exchange with the rest of the engine."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

MAX_ROWS = 1 << 24  # a rank and a position share 31 bits in the small-node sort
DRAWS = np.uint8
MAX_DRAWS = 0xFE  # which only a large weight reaches
WITHHELD = 0xFF  # in place of a row's draws: not drawn, yet not out of bag (its group or fold was trained on)

NODE = np.dtype(
    [
        ("value", np.float64),  # leaf: prediction. Number: threshold. Category: see MASKED_LEVELS
        ("left", np.uint32),  # left child within the tree, the right one follows it; 0 in a leaf
        ("test", np.uint32),  # feature << FLAG_BITS, plus the flags below
    ],
    align=True,
)
MISSING_GOES_RIGHT = 1
IS_CATEGORY = 2
FLAG_BITS = 2
# If all the levels that go left are below this, a node's value is -1 minus the sum of 2 ** level.
# Otherwise it is where they start in `level_sets`.
MASKED_LEVELS = 50


MAX_TERMS = 32  # of an oblique split


class Trees(NamedTuple):
    """Consecutive trees of a forest.

    An oblique split compares its `value` with the sum over its terms of weight x (cell - centre) x scale, in which a
    gap adds nothing. Its `test` names the feature of most weight. A plain split has no terms.
    """

    first_node: Array  # int64, one entry more than there are trees
    nodes: Array  # NODE
    level_sets: Array  # uint32; a count, then the sorted levels that go left. Empty only without categories
    first_term: Array = np.empty(
        0, np.int64
    )  # by split, see `split_number`, and one more; empty if none is oblique
    terms: Array = np.empty(0, np.uint32)  # their features
    weights: Array = np.empty(0, np.float32)
    standards: Array = np.empty(
        (0, 3)
    )  # by feature: its centre, its scale, and the least cell that is no gap


class Columns(NamedTuple):
    """Each feature as dense ranks, in the fewest bytes that hold them. A gap ranks last.

    A long table is kept a second time row by row. The few rows of a small node then stay in the cache.
    A feature of two levels, or of two or three numbers, and without gaps, also has marks: a bit that tells
    whether its rank is above 0 and, for three numbers, another for above 1.
    The arrays from `usual_rank` to `missing_rank` end with one more entry, for the projection of an oblique split.
    """

    ranks: Array  # uint8; one feature after another, perhaps one row after another, and three bytes to spare
    width: Array  # uint8; bytes per rank
    first_byte: Array  # int64
    first_by_row: Array  # int64
    row_bytes: int
    most_by_row: int  # the largest node that reads the copy by rows; 0 if there is none
    usual_rank: Array  # int64; the rank that most rows share, or -1
    is_category: Array  # bool
    first_mark: Array  # int64; its first bit among the marks, or -1 if it has none
    missing_rank: Array  # int64; also the number of distinct values
    first_distinct: Array  # int64; where the feature starts in `distinct`
    distinct: Array  # float64; the value of each rank
    most_ranks: int  # in any feature
    marks: Array  # int64 [word, row]


class Rules(NamedTuple):
    """How trees grow. Sizes count draws, so a row drawn twice counts twice."""

    seed: int
    n_classes: int  # 0 for regression
    features_per_node: int
    features_per_tree: int
    min_split: int
    min_leaf: int
    max_depth: int
    random_cuts: bool  # one random cut for each feature tried, instead of its best
    by_entropy: bool
    by_log_rank: bool
    oblique_every: int = 0  # every so many trees are oblique
    n_parts: int = 1  # of a validation's extra trees, which take turns at those


CENSORED, EVENT, COMPETING = 0, 1, 2  # how a row's follow-up ended


class FollowUp(NamedTuple):
    """The training rows of a survival forest. For any other, the arrays are empty."""

    order: Array  # int64; the rows by time, and at equal times the censored last
    step: Array  # int64; by row, like the rest: the rank of its time
    ending: Array  # int64
    uncensored: Array  # float64; the chance of not being censored before its time
    remaining: Array  # float64; the table's distinct event times from its time on


NO_FOLLOW_UP = FollowUp(*np.empty((3, 0), np.int64), *np.empty((2, 0)))


class VoteWeights(NamedTuple):
    """How some trees vote. Without shares, a tree gives its whole weight to its leaf's class."""

    weights: Array  # float64, by tree
    first_share: Array  # int64, one entry more than there are nodes; or empty
    classes: Array  # int64
    shares: Array  # float64


Ballots = VoteWeights  # the name in estimators that release 0.2 pickled


class Membership(NamedTuple):
    """Where the training rows stand in each of some trees."""

    draws: Array  # DRAWS [tree, row]; 0 means out of bag, and see WITHHELD
    leaves: Array  # uint32 [tree, row]; a node within the tree


class VoteCounts(NamedTuple):
    votes: Array  # float64 [row, class]; for regression one column, the sum of predictions
    n_voters: Array  # int64
    predicted: (
        Array  # float64; the class with most votes (the first of a tie) or the mean; NaN before any vote
    )
