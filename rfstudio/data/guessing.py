"""Gives each column its role, and guesses the target and the task where the user has left them open."""

import re
from dataclasses import replace

from rfstudio import words
from rfstudio.data.endpoints import (
    endpoint_of,
    find_endpoints,
    likeliest_status,
    other_outcomes,
    tell_endpoint,
)
from rfstudio.data.notices import Change, Notice, Offer
from rfstudio.data.roles import (
    AS_EVENT,
    AS_GROUP,
    AS_LAST_SEEN,
    AS_START,
    AS_WEIGHT,
    BY_CHOICE,
    Design,
    RequestedRoles,
    ResolvedRoles,
)
from rfstudio.data.screening import Exclusion, exclusion_of, kin_of, made_from_weight
from rfstudio.data.table import Column, Kind, Table
from rfstudio.tasks import Classification, Regression, Survival, Unsupervised
from rfstudio.tasks.survival import Endpoint
from rfstudio.tasks.task import Task

_TARGET_NAMES = ("target", "outcome", "response", "label", "survived", "diagnosis", "class", "species")
_QUANTITY_NAME = re.compile(r"quality|score|rating|count|number|price|amount|\bage\b|years|days", re.I)
_SUBJECT_CODE = re.compile(r"(?!class|species|label|category|type|cluster).* id")
_COUNT_NAME = r"\b(?:n|no|nr|nb|num|total|of|per|in|by)\b|#"  # as in "n species"
_CLASS_NAME = re.compile(
    r"species|class(?:es)?|category|type|label|cluster|group|cultivar|variety|breed|genotype|strain|genus|"
    r"diagnosis|digit|letter|activity|code|id",
    re.I,
)
_MAX_NUMBERED_CLASSES, _MAX_NAMED_CLASSES = 10, 200


def assign_roles(table: Table, choices: RequestedRoles) -> ResolvedRoles:
    exclusions = {name: exclusion_of(table, column) for name, column in table.columns.items()}
    task: type[Task] = Unsupervised
    target, notices, held_out, parts = None, [], 0.0, dict[str | None, str]()
    if endpoint := _find_endpoint(table, choices):
        target, task, held_out = endpoint.time, Survival, choices.held_out
        notices = [*_guess_notices(table.columns[target], task, replace(choices, task=task))]
        notices.append(tell_endpoint(table, endpoint, choices.event is None))
        parts = {endpoint.status: AS_EVENT, endpoint.start: AS_START, endpoint.last_seen: AS_LAST_SEEN}
        exclusions |= {
            name: exclusions[name] or _as_other_outcome(name) for name in other_outcomes(table, endpoint)
        }
    elif choices.task is not Unsupervised:
        target = _guess_target(table, exclusions, choices) if choices.target is None else choices.target
        task, held_out = choices.task or _guess_task(table.columns[target]), choices.held_out
        notices = _guess_notices(table.columns[target], task, choices)
    outcome = [name for name in (target, *parts) if name]
    barred, doubted = kin_of(table, outcome)
    exclusions |= doubted | made_from_weight(table, choices.weight)
    features = []
    left_out = {}
    group = None if choices.group in (target, *parts) else choices.group
    weight = choices.weight if task.can_test and choices.weight not in (target, group, *parts) else None
    for name, exclusion in exclusions.items():
        if name == target:
            continue
        if name in parts:
            left_out[name] = parts[name]
        elif name == group:
            left_out[name] = AS_GROUP
        elif name == weight:
            left_out[name] = AS_WEIGHT
        elif name in barred:
            left_out[name] = barred[name].reason
            notices.append(barred[name].notice)
        elif name in choices.ignored:
            left_out[name] = BY_CHOICE
        elif exclusion and name not in choices.used:
            left_out[name] = exclusion.reason
            notices.append(exclusion.notice)
        else:
            features.append(name)
            if exclusion and exclusion.caution:
                notices.append(exclusion.caution)
    if task is Unsupervised:
        label = table.columns[_guess_target(table, exclusions, RequestedRoles())]
        if label.name in features:
            notices += _label_notices(label)
    design = Design(group, choices.time if task.can_test and choices.time != target else None, weight=weight)
    return ResolvedRoles(
        target,
        task,
        tuple(features),
        left_out,
        tuple(notices),
        design,
        held_out,
        table.rows_among(choices.rows_left_out),
        endpoint=endpoint,
    )


def _find_endpoint(table: Table, choices: RequestedRoles) -> Endpoint | None:
    """Returns the follow-up that the user asked for, or that the table plainly holds."""
    if choices.task not in (None, Survival):
        return None
    target, status, is_asked = choices.target, choices.status, bool(choices.task or choices.status)
    if not (target and status and target != status):
        found = [each for each in find_endpoints(table) if status in (None, each.status)]
        if target:  # survival of a status means that of its time
            found = [each for each in found if target == each.time or (is_asked and target == each.status)]
        elif not is_asked and any(name.casefold() in ("target", "label", "class") for name in table.columns):
            return None
        found = [each for each in found if is_asked or not choices.ignored & {each.time, each.status}]
        if found:
            target, status = found[0].time, found[0].status
        elif not (is_asked and target and (status := likeliest_status(table, target))):
            return None
    return endpoint_of(table, target, status, choices.event, choices.start)


def _as_other_outcome(name: str) -> Exclusion:
    finding = "to another outcome, which is not known beforehand, and"
    offer = Offer("Use it", Change.USE_COLUMNS, columns=(name,))
    text, plural = f"{words.quoted(name)} belongs {finding} is left out.", f"belong {finding} are left out."
    return Exclusion("another outcome", Notice("follow-up", text, name, (offer,), plural=plural))


def _guess_target(table: Table, exclusions: dict[str, Exclusion | None], choices: RequestedRoles) -> str:
    """Returns the last plausible column, unless another has a name that is usual for a target."""
    free = [
        name
        for name in table.columns
        if name not in choices.used | choices.ignored | {choices.group, choices.weight}
    ]
    plausible = [
        name
        for name in free
        if name not in table.prepared.sources
        and not exclusions[name]
        and table.columns[name].kind is not Kind.DATE
        and not _SUBJECT_CODE.fullmatch(words.tokens(name))
        and 2 * table.columns[name].n_missing <= len(table.frame)
    ]
    candidates = plausible or free or list(table.columns)
    named = {name.casefold(): name for name in candidates}
    if table.origin and table.origin.options.transpose:  # the groups of the samples stand above their genes
        classes = [name for name in candidates if table.columns[name].kind is Kind.CATEGORY]
        candidates = classes[:1] or candidates
    if candidates[-1].casefold() in _TARGET_NAMES:
        return candidates[-1]
    return next((named[name] for name in _TARGET_NAMES if name in named), candidates[-1])


def _could_be_either(column: Column) -> bool:
    is_named = _CLASS_NAME.fullmatch(words.tokens(column.name).rpartition(" ")[2]) and not re.search(
        _COUNT_NAME, words.tokens(column.name)
    )
    most = _MAX_NAMED_CLASSES if is_named else _MAX_NUMBERED_CLASSES
    return column.kind is Kind.NUMBER and column.is_whole and 2 < column.n_distinct <= most


def _guess_task(column: Column) -> type[Task]:
    if column.kind is not Kind.NUMBER or column.n_distinct == 2:
        return Classification
    if _could_be_either(column) and not _QUANTITY_NAME.search(column.name):
        return Classification
    return Regression


def _label_notices(column: Column) -> list[Notice]:
    """Warns that the column which would be guessed as the target holds classes and is a feature."""
    if _guess_task(column) is not Classification:
        return []
    text = (
        f"{words.quoted(column.name)} is among the features. "
        "If it names the groups, the clusters may only repeat it."
    )
    offer = Offer("Leave it out", Change.IGNORE_COLUMNS, columns=(column.name,))
    return [Notice("label", text, column.name, (offer,), is_warning=True)]


def _guess_notices(target: Column, task: type[Task], choices: RequestedRoles) -> list[Notice]:
    notices = []
    name = words.quoted(target.name)
    if choices.target is None:
        notices.append(Notice("target", f"{name} was guessed to be the column to predict.", target.name))
    if choices.task is None and _could_be_either(target):
        as_classes = task is Classification
        text = f"{name} holds {target.n_distinct} different whole numbers, which are treated as "
        offer = (
            Offer("Treat as a quantity", Change.SET_TASK, Regression.key)
            if as_classes
            else Offer("Treat as classes", Change.SET_TASK, Classification.key)
        )
        notices.append(
            Notice("task", text + ("classes." if as_classes else "a quantity."), target.name, (offer,))
        )
    return notices
