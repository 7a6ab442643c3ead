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
    """Uniform between the node's extremes. Reduces `scratch.own.rank`, and returns the last rank below too."""
    first, missing_rank = columns.first_distinct[feature], columns.missing_rank[feature]
    if highest == missing_rank:
        highest = lowest
        for i in range(node.size):
            highest = max(highest, scratch.own.rank[i] * (scratch.own.rank[i] != missing_rank))
    low = columns.distinct[first + lowest]
    high = columns.distinct[first + highest]
    share = uniform(scratch.random)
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
        scratch.own.rank[i] = int(scratch.own.rank[i] > lowest) + int(scratch.own.rank[i] == missing_rank)
    return threshold, lowest


@step
def in_real_ranks(cut: Cut, threshold: float, last_below: int, missing_rank: int) -> Cut:
    if cut.left_rank > 0:
        return Cut(cut.score, cut.left_weight, missing_rank - 1, True, 0, math.nan)
    return Cut(cut.score, cut.left_weight, last_below, cut.missing_goes_right, 0, threshold)
