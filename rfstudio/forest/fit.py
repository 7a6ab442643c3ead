"""A forest together with its training data and out-of-bag record."""

from dataclasses import dataclass

from rfstudio.data.dataset import Dataset
from rfstudio.forest.forest import Forest
from rfstudio.forest.grove import Grove
from rfstudio.forest.oob import OobCurve
from rfstudio.forest.votes import Votes
from rfstudio.kernels.layout import Rules


@dataclass(frozen=True, eq=False)
class Fit:
    dataset: Dataset
    rules: Rules
    groves: tuple[Grove, ...]
    curve: OobCurve
    oob: Votes

    @property
    def n_trees(self) -> int:
        return self.groves[-1].end

    @property
    def forest(self) -> Forest:
        return Forest(self.dataset.schema, tuple(grove.trees for grove in self.groves))

    @property
    def oob_error(self) -> float:
        return float(self.curve.error[-1])

    @property
    def oob_share(self) -> float:
        """The mean share of rows that a tree did not see."""
        return float(self.oob.n_voters.mean() / self.n_trees)

    @property
    def has_splits(self) -> bool:
        return any(len(grove.trees.nodes) > len(grove) for grove in self.groves)
