"""Holds the roles of the columns, as the user asks for them and as they are resolved."""

import difflib
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, field, replace
from enum import StrEnum

from rfstudio import words
from rfstudio.constraints import ColumnName, Share
from rfstudio.data.calendar import CalendarPart
from rfstudio.data.notices import Change, Notice, Offer
from rfstudio.data.table import Table
from rfstudio.errors import InputError
from rfstudio.kernels.layout import Array
from rfstudio.steps import Derive, KeepRows, Step
from rfstudio.tasks import TASKS, Unsupervised
from rfstudio.tasks.survival import Endpoint
from rfstudio.tasks.task import Task

BY_CHOICE = "your choice"
AS_GROUP, AS_EVENT, AS_START, AS_WEIGHT = "the group", "the event", "the start of follow-up", "the weight"
AS_LAST_SEEN = "the time of the censored rows"


class Safeguard(StrEnum):
    """What is done by itself where the data call for it, unless the user declines it with --no-NAME."""

    GROUP = "group"  # subjects, sites and copies are drawn whole
    TIME = "time"
    CALENDAR = "calendar"
    STRATA = "strata"  # small classes are drawn one by one
    RESELECTION = "reselection"  # a selection of features is repeated inside folds


@dataclass(frozen=True)
class Design:
    """How the rows depend on each other, and so how they are drawn and judged."""

    group: ColumnName | None = None  # rows with the same value here are drawn together
    time: ColumnName | None = None  # the forest is judged on later rows by this column
    joins_copies: bool = False
    are_copies_near: bool = False  # they are not equal, but far closer than any other rows
    draws_by_class: bool = False
    weight: ColumnName | None = None  # a row counts as much as this says


@dataclass(frozen=True)
class Question:
    """Another thing that the user may want the error to tell."""

    text: str  # such as "For a new “site”"
    offer: Offer  # the change of roles that answers it


@dataclass(frozen=True)
class RequestedRoles:
    """What the user has decided. Whatever is left open is guessed."""

    target: ColumnName | None = None
    task: type[Task] | None = None
    used: frozenset[ColumnName] = frozenset()
    ignored: frozenset[ColumnName] = frozenset()
    group: ColumnName | None = None  # rows with the same value here are drawn together
    held_out: Share = 0  # the share of the rows that is kept for a test
    rows_left_out: frozenset[int] = frozenset()  # of the table as it was read, from 0
    time: ColumnName | None = None
    declined: frozenset[Safeguard] = frozenset()
    status: ColumnName | None = None  # for survival, where the target is the time
    event: str | None = None  # a value of the status
    start: ColumnName | None = None  # of follow-up, where the time is a date
    steps: tuple[Step, ...] = ()
    weight: ColumnName | None = None

    def using(self, names: Iterable[str]) -> "RequestedRoles":
        names = frozenset(names)
        group = None if self.group in names else self.group
        weight = None if self.weight in names else self.weight
        return replace(self, used=self.used | names, ignored=self.ignored - names, group=group, weight=weight)

    def ignoring(self, names: Iterable[str]) -> "RequestedRoles":
        names = frozenset(names)
        weight = None if self.weight in names else self.weight
        return replace(self, used=self.used - names, ignored=self.ignored | names, weight=weight)

    def judging_on(self, group: str | None = None, time: str | None = None) -> "RequestedRoles":
        """Returns the choices for new groups, for later rows or, with neither, for random rows."""
        declined = self.declined - {Safeguard.GROUP, Safeguard.TIME}
        if not (group or time):
            declined |= {Safeguard.GROUP, Safeguard.TIME}
        return replace(self, group=group, time=time, declined=declined)

    def accepting(self, offer: Offer) -> "RequestedRoles | None":
        """Returns the choices that an offer proposes, or None if it is about something else."""
        value, columns = offer.value, offer.columns
        changes: dict[Change, Callable[[], RequestedRoles]] = {
            Change.USE_COLUMNS: lambda: self.using(columns),
            Change.IGNORE_COLUMNS: lambda: self.ignoring(columns),
            Change.SET_TASK: lambda: replace(self, task=TASKS[value]),
            Change.SET_GROUP: lambda: self.judging_on(group=columns[0]),
            Change.SET_TIME: lambda: self.judging_on(time=columns[0]),
            Change.SET_EVENT: lambda: replace(self, status=columns[0], event=value),
            Change.SET_WEIGHT: lambda: replace(
                self,
                weight=columns[0] if columns else None,
                used=self.used - {*columns},
                group=None if self.group in columns else self.group,
            ),
            Change.REMOVE_STEP: lambda: self._without_last(value),
            Change.RESTORE: lambda: replace(self, declined=self.declined - {value}),
            Change.DECLINE: lambda: replace(
                self,
                declined=self.declined | {value},
                group=None if value is Safeguard.GROUP else self.group,
                time=None if value is Safeguard.TIME else self.time,
            ),
        }
        return changes[offer.change]() if offer.change in changes else None

    def _without_last(self, step: Step) -> "RequestedRoles":
        place = max((place for place, each in enumerate(self.steps) if each == step), default=len(self.steps))
        return replace(self, steps=self.steps[:place] + self.steps[place + 1 :])

    def predicting(self, target: str | None) -> "RequestedRoles":
        """Returns the choices for another target, whose task is guessed again. None asks for structure."""
        choices = (
            self if target == self.target else replace(self, task=None, status=None, event=None, start=None)
        )
        return replace(choices, target=target, task=Unsupervised if target is None else choices.task)

    def within(self, table: Table) -> "RequestedRoles":
        """Returns the choices that still apply to a table that has been read in another way."""
        names = {*table.columns, *(step.name for step in self.steps if isinstance(step, Derive))}
        return self.renumbered().among(names)

    def renumbered(self) -> "RequestedRoles":
        """Returns the choices without those that name rows by their number."""
        steps = tuple(step for step in self.steps if not isinstance(step, KeepRows))
        return replace(self, rows_left_out=frozenset(), steps=steps)

    def among(self, names: Set[str]) -> "RequestedRoles":
        """Returns the choices that are about these columns."""
        kept = replace(
            self,
            used=frozenset(self.used & names),
            ignored=frozenset(self.ignored & names),
            group=self.group if self.group in names else None,
            time=self.time if self.time in names else None,
            weight=self.weight if self.weight in names else None,
        )
        if not {self.target, self.status, self.start} <= {*names, None}:
            kept = replace(kept, status=None, event=None, start=None)
        if self.target is None or self.target in names:
            return kept
        return replace(kept, target=None, task=None)


@dataclass(frozen=True)
class ResolvedRoles:
    target: str | None  # None if the task is unsupervised
    task: type[Task]
    features: tuple[str, ...]
    left_out: dict[str, str]  # every other column, with the reason
    notices: tuple[Notice, ...]
    design: Design = Design()
    held_out: float = 0
    rows_left_out: frozenset[int] = frozenset()
    calendar: tuple[tuple[str, CalendarPart], ...] = ()  # further features, each after its date
    questions: tuple[Question, ...] = ()
    copies: Array | None = field(
        default=None, compare=False
    )  # shared with its copies, by each row that has a target
    endpoint: Endpoint | None = None  # for survival

    @property
    def source(self) -> Endpoint | str | None:
        """Returns what the task needs to find the target in a table."""
        return self.endpoint or self.target

    @property
    def outcome_columns(self) -> tuple[str, ...]:
        return self.endpoint.columns if self.endpoint else tuple(filter(None, [self.target]))


def find_column(table: Table, typed: str) -> str:
    """Returns the column that a typed name means, ignoring letter case and padding."""
    if typed in table.columns:
        return typed
    alike = [name for name in table.columns if name.casefold() == typed.strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    close = alike or difflib.get_close_matches(typed, table.columns)
    hint = "Close to it: " + words.names(close) if close else "It has " + words.names(list(table.columns), 12)
    raise InputError(f"{words.quoted(table.name)} has no column called {words.quoted(typed)}. {hint}.")
