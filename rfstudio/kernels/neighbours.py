"""Each row's proximities to all others, reduced at once to its nearest rows and a sum of squares.

Rows are known by their place in a shuffled order, and each leaf lists its rows by place. A row whose leaves
are huge reads only the start of each list, which is one and the same random sample in every tree.
"""

from typing import NamedTuple

from rfstudio.kernels.jit import ix, kernel, step
from rfstudio.kernels.layout import Array


class LeafIndex(NamedTuple):
    row_at: Array  # int64, by place
    label_at: Array  # int64, by place
    first_member: Array  # int64, by node of the whole forest, and one more
    members: Array  # uint32 places


class Survey(NamedTuple):
    squares: Array  # the sum over classmates, the row itself included, of (trees in common) squared
    nearest: Array  # int64 [row, k]; nearest first, ties by row, and -1 where there are no more
    meetings: Array  # int64 [row, k]; trees in common with those
    is_exact: Array


@kernel
def list_members(leaves: Array, first_node: Array, row_at: Array, sizes: Array, members: Array) -> None:
    """For some trees, fill `members` leaf by leaf, and the zeroed `sizes` with where each node's list ends."""
    for tree in range(len(leaves)):
        root, start = first_node[tree], tree * len(row_at)
        for row in range(len(row_at)):
            sizes[ix(root + leaves[tree, row])] += 1
        for node in range(root, first_node[tree + 1]):
            sizes[node], start = start, start + sizes[node]
        for place in range(len(row_at)):
            node = ix(root + leaves[tree, ix(row_at[place])])
            members[ix(sizes[node])] = place
            sizes[node] += 1


@kernel
def survey_rows(
    index: LeafIndex, nodes: Array, places: Array, budget: int, counts: Array, touched: Array, survey: Survey
) -> None:
    """`nodes` is [row, tree]. A row reads about `budget` entries at most. `counts` is zero between uses."""
    n_rows, n_trees = len(index.row_at), nodes.shape[1]
    for i in range(len(places)):
        cost = 0
        for tree in range(n_trees):
            cost += index.first_member[ix(nodes[i, tree] + 1)] - index.first_member[ix(nodes[i, tree])]
        limit = n_rows if cost <= budget else max(2, int(n_rows * (budget / cost)))
        n_touched = 0
        for tree in range(n_trees):
            for entry in range(
                index.first_member[ix(nodes[i, tree])], index.first_member[ix(nodes[i, tree] + 1)]
            ):
                place = index.members[ix(entry)]
                if place >= limit:
                    break
                touched[ix(n_touched)] = place
                n_touched += counts[place] == 0
                counts[place] += 1

        own, squares = places[i], 0.0
        for j in range(n_touched):
            place = touched[j]
            count, counts[place] = counts[place] + 0, 0
            if place != own:
                squares += count * count * (index.label_at[place] == index.label_at[own])
                _offer(survey, i, index.row_at[place], count)
        survey.squares[i] = n_trees * n_trees + squares * (n_rows - 1) / (limit - (own < limit))
        survey.is_exact[i] = limit == n_rows


@step
def _offer(survey: Survey, i: int, row: int, count: int) -> None:
    nearest, meetings = survey.nearest, survey.meetings
    slot = nearest.shape[1]
    while slot > 0 and (
        count > meetings[i, slot - 1] or (count == meetings[i, slot - 1] and row < nearest[i, slot - 1])
    ):
        if slot < nearest.shape[1]:
            nearest[i, slot], meetings[i, slot] = nearest[i, slot - 1], meetings[i, slot - 1]
        slot -= 1
    if slot < nearest.shape[1]:
        nearest[i, slot], meetings[i, slot] = row, count
