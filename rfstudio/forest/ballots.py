"""What a tree's vote is worth, in each way of voting."""

import numpy as np

from rfstudio.data.dataset import Dataset
from rfstudio.forest.grove import Grove, times_drawn
from rfstudio.forest.settings import Voting
from rfstudio.kernels.layout import WITHHELD, Array, Ballots

_NO_SHARES = (np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))
_LEAST_WEIGHT = 1e-9  # so that the votes on a row never add up to nothing


def unit_ballots(n_trees: int) -> Ballots:
    return Ballots(np.ones(n_trees), *_NO_SHARES)


def ballots_of(grove: Grove, dataset: Dataset, voting: Voting, of_folds: bool = False) -> Ballots:
    """Of the grove's own trees or, with `of_folds`, of those that cross-validate it."""
    grove = grove.judge if of_folds else grove
    if voting not in grove.known_ballots:
        ballots = unit_ballots(len(grove))
        if voting is Voting.AVERAGED:
            ballots = _leaf_shares(grove, dataset)
        elif voting is Voting.WEIGHTED:
            is_unseen = _unseen_within_folds(grove, dataset) if of_folds else grove.members.draws == 0
            n_right = (is_unseen & (grove.answers() == dataset.target)).sum(axis=1)
            n_unseen = is_unseen.sum(axis=1)
            accuracy = np.where(n_unseen, n_right / np.maximum(n_unseen, 1), 1 / dataset.n_classes)
            ballots = ballots._replace(weights=np.maximum(accuracy, _LEAST_WEIGHT))
        grove.known_ballots[voting] = ballots
    return grove.known_ballots[voting]


def _unseen_within_folds(grove: Grove, dataset: Dataset) -> Array:
    """[tree, row]. Neither the held-out fold nor a group that the tree has learnt from may set its weight."""
    is_unseen = grove.members.draws == WITHHELD
    if dataset.groups is not None:
        for own, draws in zip(is_unseen, times_drawn(grove.members.draws), strict=True):
            own &= np.bincount(dataset.groups, draws)[dataset.groups] == 0
    return is_unseen


def _leaf_shares(grove: Grove, dataset: Dataset) -> Ballots:
    draws, n_nodes = times_drawn(grove.members.draws), len(grove.trees.nodes)
    keys = (grove.leaf_nodes() * dataset.n_classes + dataset.target.astype(np.int64))[draws > 0]
    pairs, pair_of_row = np.unique(keys, return_inverse=True)
    (leaves, classes) = np.divmod(pairs, dataset.n_classes)
    counts = np.bincount(pair_of_row, draws[draws > 0])
    first_share = np.searchsorted(leaves, np.arange(n_nodes + 1)).astype(np.int64)
    return Ballots(np.ones(len(grove)), first_share, classes, counts / np.bincount(leaves, counts)[leaves])
