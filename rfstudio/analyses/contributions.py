"""Why the forest says what it says about one row, and what the same trees would say about other values."""

from dataclasses import dataclass

import numpy as np

from rfstudio.forest.ballots import ballots_of
from rfstudio.forest.fit import Fit
from rfstudio.forest.grove import Grove
from rfstudio.forest.votes import Votes, empty_tally, name_leaders
from rfstudio.kernels.crediting import add_credits
from rfstudio.kernels.layout import DRAWS, Array, Ballots, Membership
from rfstudio.kernels.routing import allocate_walkers, find_leaves
from rfstudio.kernels.voting import add_votes
from rfstudio.progress import Progress


@dataclass(frozen=True, eq=False)
class Contributions:
    base: float  # the trees' mean value before any split
    credits: Array  # by feature

    @property
    def total(self) -> float:
        """The averaged leaf value. It is the share of votes too, unless mixed leaves cast whole votes."""
        return self.base + float(self.credits.sum())


class Jury:
    """The trees that judge a row: those that did not see it, if it has a place among the training rows.
    Otherwise, or if there are none, all trees."""

    def __init__(self, fit: Fit, place: int | None) -> None:
        self._dataset = fit.dataset
        self._parts: list[tuple[Grove, Ballots, Array]] = []
        if place is not None and not fit.oob.n_voters[place]:
            place = None
        self.has_all_trees = place is None
        for grove in fit.groves:
            of_folds = fit.is_cross_validated and place is not None
            ballots = ballots_of(grove, fit.dataset, fit.settings.voting, of_folds)
            if place is None:
                self._parts.append((grove, ballots, np.ones(len(grove), np.bool_)))
            else:
                self._parts.append((grove.judge, ballots, grove.judge.members.draws[:, place] == 0))

    def vote(self, values: Array) -> Votes:
        """On one encoded row."""
        row, n_classes = self._checked(values)[None], self._dataset.n_classes
        tally, walkers = empty_tally(1, n_classes), allocate_walkers()
        for grove, ballots, is_asked in self._parts:
            members = Membership((~is_asked).astype(DRAWS)[:, None], np.zeros((len(grove), 1), np.uint32))
            find_leaves(grove.trees, row, members, walkers)
            add_votes(
                grove.trees,
                ballots,
                members,
                n_classes,
                tally,
                np.empty(0),
                np.empty((0, 1, 3)),
                np.empty(2, np.uint32),
            )
        name_leaders(tally, n_classes)
        return Votes(*tally)

    def explain(self, values: Array, of_class: int = 0, progress: Progress | None = None) -> Contributions:
        """The share of one class, or the prediction if there are no classes."""
        dataset = self._dataset
        row = self._checked(values)
        progress = progress or Progress()
        outcomes = np.array(dataset.target == of_class if dataset.n_classes else dataset.target, np.float64)
        credits, base, weight = np.zeros(dataset.n_features), 0.0, 0.0
        for grove, ballots, is_asked in self._parts:
            progress.check()
            weights, sums = ballots.weights * is_asked, np.empty((np.diff(grove.trees.first_node).max(), 2))
            base += add_credits(grove.trees, grove.members, outcomes, weights, row, sums, credits)
            weight += float(weights.sum())
        return Contributions(base / weight, credits / weight)

    def _checked(self, values: Array) -> Array:
        if values.shape != (self._dataset.n_features,):  # kernels do not check bounds
            raise ValueError(f"Expected {self._dataset.n_features} features, got the shape {values.shape}.")
        return np.array(values, np.float64)
