"""What is kept of earlier forests, in order to compare with them and to return to them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from rfstudio.constraints import Count, Share
from rfstudio.data.options import ImportOptions
from rfstudio.data.roles import Design, RequestedRoles
from rfstudio.data.schema import Schema
from rfstudio.data.table import Table
from rfstudio.forest.oob import OobCurve
from rfstudio.forest.presets import Preset
from rfstudio.forest.settings import Resolved, Settings
from rfstudio.steps import Step

MAX_RUNS = 100  # for each target
MAX_TRIALS = 10  # of each experiment

PickedSettings = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class DatasetKey:
    """Equal for equal datasets from one table."""

    schema: Schema
    design: Design
    held_out: Share
    rows_left_out: frozenset[int]
    choices: RequestedRoles = field(compare=False)  # which lead to it
    other_reading: ImportOptions | None = (
        None  # how the table was read then, if its columns differed from today's
    )
    repeats_selection: bool = False
    steps: tuple[Step, ...] = ()  # those that change values or rows

    @property
    def question(self) -> tuple[object, ...]:
        return self.schema.task.question

    def carried_over(self, old: Table, new: Table) -> "DatasetKey":
        """Returns the setup as it stands to a table that has been read in another way."""
        assert old.origin and new.origin
        then = self.other_reading or old.origin.options
        if then == new.origin.options:
            return replace(self, other_reading=None)
        used = {
            *self.schema.columns,
            *self.schema.task.columns,
            self.design.group,
            self.design.time,
            self.design.weight,
        }
        used |= {name for step in self.steps for name in step.inputs}
        is_alike = (
            not self.other_reading
            and then.of_file == new.origin.options.of_file
            and not any(name in used for name, _ in then.readings ^ new.origin.options.readings)
            and all(old.habits.get(name) == new.habits.get(name) for name in filter(None, used))
        )
        return self if is_alike else replace(self, other_reading=then)

    def is_consistent(self, sizes: Mapping[str, int]) -> bool:
        return self.rows_left_out == self.choices.rows_left_out


@dataclass(frozen=True, eq=False)
class Run:
    number: Count
    setup: DatasetKey
    asked: Settings
    settings: Resolved  # resolved
    method: Preset | None
    curve: OobCurve

    def is_start_of(self, setup: DatasetKey | None, known: Settings | None) -> bool:
        if known is None or self.setup != setup:
            return False
        # The horizon changes neither the trees nor the curve.
        return self.settings.of_run == replace(known, horizon=self.settings.horizon).of_run

    def is_consistent(self, sizes: Mapping[str, int]) -> bool:
        task, (n_trees, n_outputs, _) = self.setup.schema.task, self.curve.sums.shape
        has_its_task = (n_outputs, self.curve.task) == (task.n_outputs, type(task))
        return has_its_task and 0 < n_trees <= self.settings.n_trees


@dataclass(frozen=True)
class SelectionRecord:
    """Features or settings that were chosen by looking at the error, which flatters it from then on."""

    target: str | None
    held_out: Share
    dropped: frozenset[str] = frozenset()
    settings: PickedSettings = ()
    is_by_rank: bool = False  # the features were dropped for their place in importance, not by Boruta
