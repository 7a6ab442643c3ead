"""All that prediction needs: a schema and flat trees."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

import numpy as np

from rfstudio.data.schema import Schema
from rfstudio.forest.votes import Votes, empty_tally
from rfstudio.kernels.layout import Array, Membership, Trees
from rfstudio.kernels.routing import allocate_walkers, find_leaves
from rfstudio.kernels.voting import Tally, add_votes
from rfstudio.threads import Workers

_ROWS_PER_TASK = 4096
_PLAIN: Final = ("C_CONTIGUOUS", "WRITEABLE", "ALIGNED")


@dataclass(frozen=True, eq=False)
class Forest:
    schema: Schema
    parts: tuple[Trees, ...]

    def predict(self, values: Array, n_threads: int | None = None) -> Votes:
        """Votes of all trees on rows encoded by the schema. Threads share out rows, never trees."""
        n_classes = len(self.schema.classes)
        tally = empty_tally(len(values), n_classes)

        def vote(start: int) -> None:
            rows = slice(start, start + _ROWS_PER_TASK)
            part = Tally(*(array[rows] for array in tally))
            for trees, members in self._place(values[rows]):
                add_votes(trees, members, n_classes, part, np.empty(0), np.empty((0, 0, 0)))

        with Workers(n_threads) as workers:
            list(workers.map(vote, range(0, len(values), _ROWS_PER_TASK)))
        return Votes(*tally)

    def leaves(self, values: Array) -> Array:
        """[row, tree]: the node in which each row ends."""
        return np.concatenate([members.leaves for _, members in self._place(values)]).T

    def _place(self, values: Array) -> Iterator[tuple[Trees, Membership]]:
        if values.shape[1] != len(self.schema.features):  # kernels do not check bounds
            raise ValueError(f"Expected {len(self.schema.features)} features, got {values.shape[1]}.")
        # Any other kind of array, such as the read-only ones that joblib loads, would be compiled for anew.
        values, walkers = np.require(values, np.float64, _PLAIN), allocate_walkers()
        for part in self.parts:
            trees = Trees(*(np.require(array, None, _PLAIN) for array in part))
            shape = (len(trees.first_node) - 1, len(values))
            members = Membership(np.zeros(shape, np.uint16), np.empty(shape, np.uint32))
            find_leaves(trees, values, members, walkers)
            yield trees, members
