"""The proximity matrix as an operator. It is never written out, so memory stays linear in the rows."""

import numpy as np
from scipy.sparse import coo_array

from rfstudio.forest.fit import Fit
from rfstudio.forest.forest import place_in
from rfstudio.forest.grove import Grove
from rfstudio.kernels.layout import Array
from rfstudio.kernels.proximity import LeafLists, add_leaf_sums
from rfstudio.progress import Progress
from rfstudio.threads import Workers

# The shares of work depend on the forest alone, so sums come out the same on any number of threads.
_ENTRIES_PER_SHARE = 1_000_000
_MAX_SHARES = 16


class Proximity:
    """P = S Z Z' S. Z marks each row's leaves in the trees that count for it; S scales rows to length 1.

    With all trees, P(i, j) is the share of trees in which i and j meet. Out of bag, a tree counts for a
    row only if it did not draw it; a row that every tree drew is not among `rows`, nor is a
    synthetic one.
    """

    def __init__(self, fit: Fit, out_of_bag: bool, workers: Workers, progress: Progress) -> None:
        self._workers, self._progress = workers, progress
        self._n_rows, n_trees = fit.dataset.n_real, _trees_that_count(fit, out_of_bag)
        self.rows = np.flatnonzero(n_trees)
        self._scale = 1 / np.sqrt(n_trees[self.rows])

        trees = [(grove, tree) for grove in fit.groves for tree in range(len(grove))]
        n_shares = min(int(n_trees.sum()) // _ENTRIES_PER_SHARE + 1, _MAX_SHARES, len(trees))
        n_shares = 1 << (n_shares.bit_length() - 1)  # divides evenly among the usual numbers of cores

        def list_leaves(share: int) -> LeafLists:
            rows, leaves, n_nodes = [], [], []
            for grove, tree in trees[share::n_shares]:
                progress.check()
                counted = np.flatnonzero((grove.members.draws[tree, : self._n_rows] == 0) | (not out_of_bag))
                rows.append(counted.astype(np.uint32))
                leaves.append(grove.members.leaves[tree][counted])
                n_nodes.append(grove.trees.first_node[tree + 1] - grove.trees.first_node[tree])
            first_entry = np.cumsum([0, *map(len, rows)], dtype=np.int64)
            return LeafLists(first_entry, np.concatenate(rows), np.concatenate(leaves), np.array(n_nodes))

        self._shares = list(workers.map(list_leaves, range(n_shares)))

    def times(self, vector: Array) -> Array:
        """P @ vector, both over `rows`."""
        scaled = np.zeros(self._n_rows)
        scaled[self.rows] = vector * self._scale

        def multiply(lists: LeafLists) -> Array:
            self._progress.check()
            product = np.zeros(self._n_rows)
            add_leaf_sums(lists, scaled, np.empty(lists.n_nodes.max()), product)
            return product

        shares = self._shares
        total = (
            multiply(shares[0]) if len(shares) == 1 else np.sum(list(self._workers.map(multiply, shares)), 0)
        )
        return total[self.rows] * self._scale


def products_with_new_rows(
    fit: Fit, out_of_bag: bool, vectors: Array, values: Array, progress: Progress, n_threads: int | None
) -> Array:
    """P[new row, real training row] @ vectors. Out of bag, a new row counts as if it had been drawn as often."""
    if values.shape[1] != fit.dataset.n_features:  # kernels do not check bounds
        raise ValueError(f"Expected {fit.dataset.n_features} features, got {values.shape[1]}.")
    n_rows, n_trees = fit.dataset.n_real, _trees_that_count(fit, out_of_bag)
    scaled = vectors / np.sqrt(np.maximum(n_trees, 1))[:, None]

    def through_leaves(grove: Grove) -> Array:
        progress.check()
        is_counted = (grove.members.draws[:, :n_rows] == 0) | (not out_of_bag)
        places = (grove.leaf_nodes(slice(n_rows))[is_counted], np.nonzero(is_counted)[1])
        leaf_sums = coo_array((np.ones(len(places[0])), places), (len(grove.trees.nodes), n_rows)) @ scaled
        return leaf_sums[grove.trees.first_node[:-1, None] + place_in(grove.trees, values).leaves].sum(axis=0)

    with Workers(n_threads) as workers:
        total = sum(workers.map(through_leaves, fit.groves), np.zeros((len(values), vectors.shape[1])))
    return total * np.sqrt(n_trees.mean()) / fit.n_trees


def _trees_that_count(fit: Fit, out_of_bag: bool) -> Array:
    return fit.oob.n_voters[: fit.dataset.n_real] if out_of_bag else np.full(fit.dataset.n_real, fit.n_trees)
