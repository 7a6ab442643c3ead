"""The random threshold of extremely randomised trees.

The node's ranks are reduced to three: below, above and missing. The usual search then scores that one cut
and finds the best side for the gaps.
"""

import math

from rfstudio.kernels.jit import step
from rfstudio.kernels.layout import Columns
from rfstudio.kernels.random import uniform
from rfstudio.kernels.scratch import Cut, Node, Scratch

GAP_RANK = 2


@step
def draw_threshold(
    columns: Columns, feature: int, scratch: Scratch, node: Node, lowest: int, highest: int
) -> tuple[float, int]:
    """Uniform between the node's extremes. Reduces `scratch.ranks`, and returns the last rank below too."""
    first, missing_rank = columns.first_distinct[feature], columns.missing_rank[feature]
    if highest == missing_rank:
        highest = lowest
        for i in range(node.size):
            highest = max(highest, scratch.ranks[i] * (scratch.ranks[i] != missing_rank))
    low, high, share = (
        columns.distinct[first + lowest],
        columns.distinct[first + highest],
        uniform(scratch.random),
    )
    threshold = (1 - share) * low + share * high
    if not low <= threshold < high:
        threshold = low
    while highest - lowest > 1:
        middle = (lowest + highest) >> 1
        if columns.distinct[first + middle] <= threshold:
            lowest = middle
        else:
            highest = middle
    for i in range(node.size):
        scratch.ranks[i] = int(scratch.ranks[i] > lowest) + int(scratch.ranks[i] == missing_rank)
    return threshold, lowest


@step
def in_real_ranks(cut: Cut, threshold: float, last_below: int, missing_rank: int) -> Cut:
    if cut.right_rank == GAP_RANK:
        return Cut(cut.score, cut.left_weight, missing_rank - 1, missing_rank, True, 0, math.nan)
    return Cut(cut.score, cut.left_weight, last_below, last_below + 1, cut.missing_goes_right, 0, threshold)
