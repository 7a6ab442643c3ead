"""Adds up the trees' votes, always in tree order so that sums are reproducible to the last bit."""

from typing import NamedTuple

from rfstudio.kernels.jit import ix, kernel
from rfstudio.kernels.layout import Array, Membership, Trees


class Tally(NamedTuple):
    votes: Array  # float64 [row, class]; for regression one column, the sum of predictions
    n_voters: Array  # int64
    predicted: Array  # float64; the leading class (the first of a tie) or the mean; NaN before any vote


@kernel
def add_votes(
    trees: Trees, members: Membership, n_classes: int, tally: Tally, target: Array, losses: Array
) -> None:
    """Let each tree vote on the rows that it did not draw.

    Unless `target` is empty, `losses[tree, class]` gets three sums as they stand after that tree: the rows
    with a vote, their loss (wrong or not, or the squared error), and their squared loss.
    """
    for tree in range(len(members.draws)):
        root = trees.first_node[tree]
        for row in range(len(tally.predicted)):
            if members.draws[tree, row]:
                continue
            value = trees.nodes[ix(root + members.leaves[tree, row])]["value"]
            tally.n_voters[row] += 1
            if n_classes:
                voted = int(value)
                leader = int(tally.predicted[row]) if tally.n_voters[row] > 1 else voted
                tally.votes[row, ix(voted)] += 1
                lead = tally.votes[row, ix(voted)] - tally.votes[row, ix(leader)]
                tally.predicted[row] = voted if (lead > 0) | ((lead == 0) & (voted < leader)) else leader
            else:
                # Unlike the sum divided by the count, a running mean of equal values is exact.
                mean = tally.predicted[row] if tally.n_voters[row] > 1 else value
                tally.predicted[row] = mean + (value - mean) / tally.n_voters[row]
                tally.votes[row, 0] += value

        for row in range(len(target)):
            if tally.n_voters[row]:
                miss = tally.predicted[row] - target[row]
                group = ix(int(target[row]) if n_classes else 0)
                loss = min(miss * miss, 1.0) if n_classes else miss * miss
                losses[tree, group, 0] += 1
                losses[tree, group, 1] += loss
                losses[tree, group, 2] += loss * loss
