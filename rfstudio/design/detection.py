"""Completes the roles with what the data tell of the design, and tells the user of each decision."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rfstudio import words
from rfstudio.data.building import build_dataset, number_groups
from rfstudio.data.copies import find_copies
from rfstudio.data.dataset import Dataset
from rfstudio.data.guessing import assign_roles
from rfstudio.data.near_copies import find_near_copies
from rfstudio.data.notices import Change, Notice, Offer
from rfstudio.data.roles import (
    AS_GROUP,
    BY_CHOICE,
    Design,
    Question,
    RequestedRoles,
    ResolvedRoles,
    Safeguard,
)
from rfstudio.data.screening import is_usable
from rfstudio.data.table import Table
from rfstudio.data.weights import UnusableWeights, tell_weights
from rfstudio.design.follow_up import find_follow_up
from rfstudio.design.groups import find_groupings
from rfstudio.design.leaks import Leak, find_leaks
from rfstudio.design.time import find_calendar, find_time
from rfstudio.errors import InputError
from rfstudio.kernels.layout import EVENT
from rfstudio.tasks import Classification, Regression

_FEW_ROWS, _FEW_ROWS_IF_WIDE = 100, 200
_MIN_PER_CLASS, _EVEN = 5, 0.5
_FEW_GROUPS = 10
_MAX_QUESTIONS = 2


def resolve(table: Table, choices: RequestedRoles) -> tuple[ResolvedRoles, Dataset | InputError]:
    """Returns the roles with their design, and their dataset or the reason why there is none."""
    roles = assign_roles(table, choices)
    try:
        if not roles.task.can_test:
            dataset = build_dataset(table, roles)
            return replace(roles, notices=(*roles.notices, *_tell_groups(table, dataset, roles))), dataset
        # On all rows, so that holding out or leaving out some cannot change the design.
        detection = _Detection(table, choices, roles)
        roles = detection.roles
        is_whole = roles.features and not (
            roles.design.weight or roles.held_out or roles.rows_left_out or roles.calendar or roles.endpoint
        )
        dataset = build_dataset(table, roles, detection.in_use() if is_whole else None)
        roles, dataset = _with_strata(roles, dataset, choices)
    except InputError as error:
        if isinstance(error, UnusableWeights):
            offer = Offer("Count rows equally", Change.SET_WEIGHT)
            roles = replace(
                roles,
                notices=(
                    *roles.notices,
                    Notice("weight", "The weights cannot be used.", None, (offer,), True),
                ),
            )
        return roles, error.with_traceback(None)
    weighted = tell_weights(table, roles.design.weight, dataset.case_weights) if roles.design.weight else ()
    return replace(roles, notices=(*roles.notices, *_tell_groups(table, dataset, roles), *weighted)), dataset


def _with_strata(
    roles: ResolvedRoles, dataset: Dataset, choices: RequestedRoles
) -> tuple[ResolvedRoles, Dataset]:
    """Has the trees draw class by class, if the training rows are few and their classes even."""
    few = _FEW_ROWS_IF_WIDE if dataset.n_features > dataset.n_rows else _FEW_ROWS
    if dataset.n_rows > few or not dataset.labels.any() or replace(roles.design, weight=None) != Design():
        return roles, dataset
    if dataset.class_sizes.min() < max(_MIN_PER_CLASS, _EVEN * dataset.class_sizes.max()):
        return roles, dataset
    flaw = "the trees that judge a row have seen less of its class, and the error is too high."
    if Safeguard.STRATA in choices.declined:
        notice = Notice(
            "small-sample", f"With so few rows, {flaw}", None, _redo("Draw class by class", Safeguard.STRATA)
        )
        return replace(roles, notices=(*roles.notices, notice)), dataset
    text = f"With so few rows, each tree draws class by class. Otherwise {flaw}"
    notice = Notice("small-sample", text, None, _undo("Draw from all at once", Safeguard.STRATA))
    roles = replace(
        roles, notices=(*roles.notices, notice), design=replace(roles.design, draws_by_class=True)
    )
    return roles, replace(dataset, draws_by_class=True)


def _undo(label: str, safeguard: Safeguard) -> tuple[Offer]:
    return (Offer(label, Change.DECLINE, safeguard),)


def _redo(label: str, safeguard: Safeguard) -> tuple[Offer]:
    return (Offer(label, Change.RESTORE, safeguard),)


class _Detection:
    """Decides in an order in which no finding is taken for another: a subject's code would pass for a leak."""

    def __init__(self, table: Table, choices: RequestedRoles, roles: ResolvedRoles) -> None:
        self._table, self._choices, self.roles = table, choices, roles
        # Unticked columns count as evidence too, so that a selection of features cannot hide the design.
        unticked = {
            name for name, why in roles.left_out.items() if why == BY_CHOICE and is_usable(table, name)
        }
        features = tuple(
            name
            for name in table.columns
            if name in unticked or (name not in roles.left_out and name != roles.target)
        )
        self.dataset = build_dataset(
            table,
            replace(
                roles,
                design=replace(roles.design, weight=None),
                features=features,
                held_out=0,
                rows_left_out=_impossible_rows(table, roles),
            ),
        )
        self._target = self.dataset.target
        if roles.endpoint:  # the evidence is then each row's excess of events
            plain = replace(self.dataset.schema, task=Regression(roles.endpoint.time))
            self.dataset = replace(self.dataset, schema=plain, target=self.dataset.numbers)
        self._find_groups()
        self._find_leaks()
        self._find_time()
        self._find_calendar()
        self._find_copies()
        self.roles = replace(self.roles, questions=self.roles.questions[:_MAX_QUESTIONS])

    def in_use(self) -> Dataset:
        """Returns all rows that have a target, with the features that the roles have."""
        used = set(self.roles.features)
        kept = [index for index, name in enumerate(self.dataset.schema.feature_names) if name in used]
        return self.dataset if len(kept) == self.dataset.n_features else self.dataset.part(features=kept)

    def _tell(self, *notices: Notice) -> None:
        self.roles = replace(self.roles, notices=(*self.roles.notices, *notices))

    def _ask(self, text: str, offer: Offer) -> None:
        self.roles = replace(self.roles, questions=(*self.roles.questions, Question(text, offer)))

    def _decide(self, **design: object) -> None:
        self.roles = replace(self.roles, design=replace(self.roles.design, **design))  # type: ignore[arg-type]

    def _leave_out(self, reasons: dict[str, str]) -> bool:
        """Takes these columns from the features, unless none would remain."""
        kept = [index for index, name in enumerate(self.dataset.schema.feature_names) if name not in reasons]
        if not kept:
            return False
        left_out = (
            reasons | self.roles.left_out | {name: why for name, why in reasons.items() if why == AS_GROUP}
        )
        if len(kept) < self.dataset.n_features:
            self.dataset = self.dataset.part(features=kept)
        self.roles = replace(
            self.roles,
            features=tuple(name for name in self.roles.features if name not in reasons),
            left_out={name: left_out[name] for name in self._table.columns if name in left_out},
            notices=tuple(each for each in self.roles.notices if each.column not in reasons),
        )
        return True

    def _find_groups(self) -> None:
        choices = self._choices
        found = [] if self.roles.design.group else find_groupings(self._table, self.dataset)
        if found:
            best, name = found[0], words.quoted(found[0].column)
            offer = Offer("Keep them together", Change.SET_GROUP, columns=(best.column,))
            is_declined = Safeguard.GROUP in choices.declined or choices.time or best.column in choices.used
            narrower = [each.column for each in found[1:] if each.is_sure and each.lies_within(best)]
            codes = {each: f"a code within {best.column}" for each in narrower if each not in choices.used}
            if best.is_sure and not is_declined and self._leave_out(codes | {best.column: AS_GROUP}):
                self._decide(group=best.column)
                self._tell(
                    *(_code_notice(each, best.column) for each in codes if each not in choices.ignored)
                )
            else:
                self._ask(f"For a new {name}", offer)
                if best.is_sure and not choices.time:
                    text = f"Rows with the same {name} are alike, yet count as independent, which flatters the error."
                    self._tell(Notice("groups", text, best.column, (offer,), is_warning=True))
        if (group := self.roles.design.group) and not self.roles.design.time:
            self._ask(f"For another row from a known {words.quoted(group)}", *_undo("", Safeguard.GROUP))

    def _leaks(self) -> Iterator[Leak]:
        if not (endpoint := self.roles.endpoint):
            yield from (*find_leaks(self.dataset), *find_follow_up(self.dataset))
            return
        for task, target in (
            (Regression(endpoint.time), self._target.real.copy()),
            (Classification(endpoint.status, ("no event", "the event")), 1.0 * (self._target.imag == EVENT)),
        ):
            yield from find_leaks(
                replace(self.dataset, schema=replace(self.dataset.schema, task=task), target=target)
            )

    def _find_leaks(self) -> None:
        leaks = {leak.column: leak for leak in self._leaks()}
        sure = {name: leak for name, leak in leaks.items() if leak.is_sure and name not in self._choices.used}
        leaks = {name: leak for name, leak in leaks.items() if name in self.roles.features}
        if sure and self._leave_out({name: leak.reason for name, leak in sure.items()}):
            self._tell(
                *(
                    leaks.pop(name).notice(self.dataset.task.target, is_used=False)
                    for name in sure
                    if name in leaks
                )
            )
        self._tell(*(leak.notice(self.dataset.task.target, is_used=True) for leak in leaks.values()))
        if 0 < len(leaks) < len(self.roles.features):
            offer = Offer("", Change.IGNORE_COLUMNS, columns=tuple(leaks))
            question = Question(f"Without {words.names(list(leaks), 3)}", offer)
            self.roles = replace(self.roles, questions=(question, *self.roles.questions))

    def _find_time(self) -> None:
        design = self.roles.design
        # Later entrants are followed for less long, so survival is judged on them only if the user asks.
        if not (design.time or self.roles.endpoint) and (time := find_time(self._table, self.dataset)):
            offer = Offer("Judge on later rows", Change.SET_TIME, columns=(time,))
            if design.group:
                self.roles = replace(self.roles, questions=self.roles.questions[:-1])
                self._ask(f"For later rows from a known {words.quoted(design.group)}", offer)
            elif Safeguard.TIME in self._choices.declined:
                text = f"Rows close in time ({words.quoted(time)}) are alike, so judging on random rows flatters."
                self._tell(Notice("time", text, time, (offer,), is_warning=True))
                self._ask("For later rows", offer)
            else:
                self._decide(time=time)
        if time := self.roles.design.time:
            why = "" if design.time else f"Rows close in time ({words.quoted(time)}) are alike. "
            text = f"{why}The forest is judged on rows that come after those it learnt from."
            self._tell(Notice("time", text, time, _undo("Judge on random rows", Safeguard.TIME)))

    def _find_calendar(self) -> None:
        found = tuple(
            each for each in find_calendar(self._table, self.dataset) if each[0] in self.roles.features
        )
        is_declined = Safeguard.CALENDAR in self._choices.declined
        for name in dict.fromkeys(name for name, _ in found):
            parts = words.listing([part for each, part in found if each == name], 5)
            if is_declined:
                text = f"The forest is not given the {parts} of {words.quoted(name)}, though that would help."
                self._tell(Notice("calendar", text, name, _redo("Use the calendar", Safeguard.CALENDAR)))
            else:
                text = f"{words.quoted(name)} also gives the forest its {parts}."
                self._tell(Notice("calendar", text, name, _undo("Use the date alone", Safeguard.CALENDAR)))
        self.roles = replace(self.roles, calendar=() if is_declined else found)

    def _find_copies(self) -> None:
        dataset, group = self.dataset, self.roles.design.group
        near = None if group or self.roles.design.time else find_near_copies(dataset)
        exact = find_copies(dataset)
        if (
            exact is None and 2 < len(self.roles.features) < dataset.n_features
        ):  # an unticked column told them apart
            exact = find_copies(self.in_use())
        near = None if near is not None and exact is not None and near.max() > 0.9 * exact.max() else near
        if (copies := exact if near is None else near) is None:
            return
        n_copies = dataset.n_rows - int(copies.max()) - 1
        first, again = dataset.row_numbers[copies == np.argmax(np.bincount(copies) > 1)][:2]
        share = words.percent(n_copies / dataset.n_rows)
        text = f"{n_copies:,} rows ({share}) copy an earlier one in every column used (row {again:,} = row {first:,})."
        if near is not None:
            text = f"The rows come in {near.max() + 1:,} sets of near-copies, such as rows {first:,} and {again:,}."
        elif n_copies == 1:
            text = f"Row {again:,} is a copy of row {first:,} in every column used."
        is_declined = Safeguard.GROUP in self._choices.declined
        if is_declined and any(each.code == "groups" for each in self.roles.notices):
            return  # that warning says it all
        if group:  # copies within a group are drawn together anyway
            codes = number_groups(self._table.frame[group].iloc[dataset.rows])
            if len(np.unique(copies * len(codes) + codes)) - copies.max() > max(3, 0.02 * dataset.n_rows):
                self._tell(
                    Notice("duplicates", f"{text} Some lie in other groups, which flatters.", is_warning=True)
                )
            return
        if n_copies < max(3, 0.02 * dataset.n_rows):
            self._tell(Notice("duplicates", text))
        elif is_declined:
            offers = _redo("Keep them together", Safeguard.GROUP)
            self._tell(
                Notice("duplicates", f"{text} That flatters the error.", None, offers, is_warning=True)
            )
            self._ask("For new rows that copy no other", *offers)
        else:
            if near is not None:  # then the subjects are kept whole after all
                told = tuple(each for each in self.roles.notices if each.code != "groups")
                self.roles = replace(self.roles, notices=told)
            self.roles = replace(self.roles, copies=copies)
            self._decide(joins_copies=True, are_copies_near=near is not None)
            text += " A tree draws a row with its copies, so that none judges it by its copy."
            self._tell(Notice("duplicates", text, None, _undo("Treat as independent", Safeguard.GROUP)))


def _impossible_rows(table: Table, roles: ResolvedRoles) -> frozenset[int]:
    """Returns those of the left-out rows that no dataset could hold, which is why they were left out."""
    if not (roles.endpoint and roles.rows_left_out):
        return frozenset()
    return roles.rows_left_out & set(np.flatnonzero(roles.endpoint.read(table.frame).real < 0).tolist())


def _code_notice(name: str, group: str) -> Notice:
    finding = f"within {words.quoted(group)}, which a new one would not share, and"
    offer = Offer("Use it", Change.USE_COLUMNS, columns=(name,))
    return Notice("identifier", f"{words.quoted(name)} is a code {finding} is left out.", name, (offer,))


def _tell_groups(table: Table, dataset: Dataset, roles: ResolvedRoles) -> Iterator[Notice]:
    if (group := roles.design.group) is None:
        return
    text = f"Trees draw whole groups of {words.quoted(group)}: {dataset.n_units:,} groups."
    if roles.task.can_test and not roles.design.time:
        text += " Each row is judged by trees that saw nothing of its group."
    if n_alone := int(table.frame[group].iloc[dataset.rows].isna().sum()):
        text += f" Each of {words.count(n_alone, 'row')} without a value is a group of its own."
    if is_few := dataset.n_units < _FEW_GROUPS:
        text += " So few make the error very uncertain."
    yield Notice("groups", text, group, _undo("Treat rows as independent", Safeguard.GROUP), is_few)
