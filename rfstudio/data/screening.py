"""Finds the columns that would mislead a forest or cannot help it. They are left out by default."""

import re
from dataclasses import dataclass, replace

import numpy as np

from rfstudio import words
from rfstudio.data.notices import Change, Notice, Offer
from rfstudio.data.table import Column, Kind, Table, as_numbers

_IDENTIFIER_NAME = re.compile(
    r"(?:^|[^a-z])(?:id|uid|pid|uuid|key|index|idx|row|rownames?|serial|no|nr|code)(?:$|[^a-z])"
    r"|(?:case|row|user|subject|patient|sample|record)_?id$"
)
_MIN_ROWS_TO_JUDGE = 10
_NEARLY_ALL = 0.9
_FINDINGS = {
    "empty": ("constant", "is empty", "are empty"),
    "constant": ("constant", "has the same value in every row", "have the same value in every row"),
    "identifier": ("identifier", "looks like a row identifier", "look like row identifiers"),
    "free text": ("text", "looks like free text", "look like free text"),
}


@dataclass(frozen=True)
class Exclusion:
    reason: str
    notice: Notice
    caution: Notice | None = None  # for when the user insists on the column


def exclusion_of(table: Table, column: Column) -> Exclusion | None:
    if column.n_distinct == 0:
        return _exclude(column, "empty")
    # One value and some gaps is how people tick a box, so that is not constant.
    if column.n_distinct == 1 and column.n_missing + column.n_infinite == 0:
        return _exclude(column, "constant")
    if _is_identifier(table, column):
        return _exclude(column, "identifier")
    return _exclude(column, "free text") if column.kind is Kind.TEXT else None


def _exclude(column: Column, reason: str) -> Exclusion:
    code, of_one, of_several = _FINDINGS[reason]
    name, columns = words.quoted(column.name), (column.name,)
    notice = Notice(
        code, f"{name} {of_one} and is left out.", column.name, plural=f"{of_several} and are left out."
    )
    if code == "constant":
        return Exclusion(reason, notice)
    risk = "in use. Trees can learn such a column by heart, which spoils the result."
    undo = Offer("Leave it out", Change.IGNORE_COLUMNS, columns)
    caution = Notice(
        code, f"{name} {of_one} but is {risk}", column.name, undo, True, f"{of_several} but are {risk}"
    )
    return Exclusion(reason, replace(notice, offer=Offer("Use it", Change.USE_COLUMNS, columns)), caution)


def _is_identifier(table: Table, column: Column) -> bool:
    n_present = len(table.frame) - column.n_missing
    if n_present < _MIN_ROWS_TO_JUDGE or column.n_distinct < _NEARLY_ALL * n_present:
        return False
    if column.kind in (Kind.TEXT, Kind.CATEGORY):
        return True
    if not column.is_whole:
        return False
    # Distinct values alone prove nothing: so are most measurements.
    return _has_identifier_name(column.name) or _counts_the_rows(table, column)


def _has_identifier_name(name: str) -> bool:
    return bool(_IDENTIFIER_NAME.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _counts_the_rows(table: Table, column: Column) -> bool:
    steps = np.diff(as_numbers(table.frame[column.name]))
    return bool(np.mean(steps == 1) >= _NEARLY_ALL)
