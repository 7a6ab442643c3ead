"""Adds up the trees' votes, always in tree order so that sums are reproducible to the last bit."""

from typing import NamedTuple

from rfstudio.kernels.jit import ix, kernel, step
from rfstudio.kernels.layout import Array, Ballots, Membership, Trees


class Tally(NamedTuple):
    votes: Array  # float64 [row, class]; for regression one column, the sum of predictions
    n_voters: Array  # int64
    predicted: Array  # float64; the leading class (the first of a tie) or the mean; NaN before any vote


@kernel
def add_votes(
    trees: Trees,
    ballots: Ballots,
    members: Membership,
    n_classes: int,
    tally: Tally,
    target: Array,
    losses: Array,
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
            leaf = root + members.leaves[tree, row]
            value = trees.nodes[ix(leaf)]["value"]
            tally.n_voters[row] += 1
            if len(ballots.first_share):
                for i in range(ballots.first_share[leaf], ballots.first_share[leaf + 1]):
                    _cast(tally, row, ballots.classes[i], ballots.shares[i])
            elif n_classes:
                _cast(tally, row, int(value), ballots.weights[tree])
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


@step
def _cast(tally: Tally, row: int, voted: int, weight: float) -> None:
    leader = int(tally.predicted[row]) if tally.predicted[row] >= 0 else voted
    tally.votes[row, ix(voted)] += weight
    lead = tally.votes[row, ix(voted)] - tally.votes[row, ix(leader)]
    tally.predicted[row] = voted if (lead > 0) | ((lead == 0) & (voted < leader)) else leader
