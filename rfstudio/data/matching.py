"""Reads a second table in the terms of the one that a forest was trained on."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from rfstudio import words
from rfstudio.data.cells import marks
from rfstudio.data.notices import Notice
from rfstudio.data.options import KINDS, ImportOptions, Reading
from rfstudio.data.reading import open_table, reopen_table
from rfstudio.data.table import Kind, Table, as_levels, kind_of
from rfstudio.errors import InputError
from rfstudio.progress import Progress


class ColumnsAbsent(InputError):
    def __init__(self, table: Table, names: Sequence[str]) -> None:
        super().__init__(
            f"{words.quoted(table.name)} has no column called {words.names(names, 12)}, which the forest needs."
        )
        self.names = tuple(names)


@dataclass(frozen=True, eq=False)
class Matched:
    frame: pd.DataFrame  # with the training table's names, kinds and spellings
    notices: tuple[Notice, ...]  # of reading those columns


def open_second_table(path: Path, first: Table, progress: Progress | None = None) -> Table:
    """With the options that the user gave for the first, unless it shows more of the same columns without."""
    options = first.origin.options.of_file if first.origin else ImportOptions()
    tables, failure = [], None
    for attempt in dict.fromkeys((replace(options, sheet=None), ImportOptions(missing=options.missing))):
        try:
            tables.append(open_table(path, attempt, progress))
        except InputError as error:
            failure = error
    if failure and not tables:
        raise failure
    known = set(map(_plain, first.frame.columns))
    return max(tables, key=lambda table: len(known.intersection(map(_plain, table.frame.columns))))


def pair_columns(table: Table, names: Iterable[str]) -> dict[str, str]:
    """For each name, the table's column that has it, apart from letter case and padding."""
    names, alike = list(names), dict[str, list[str]]()
    for column in table.frame.columns:
        alike.setdefault(_plain(column), []).append(column)
    pairs, taken = {}, set(names)
    for name in names:
        found = [name] if name in table.frame else [c for c in alike.get(_plain(name), []) if c not in taken]
        if len(found) > 1:
            raise InputError(
                f"In {words.quoted(table.name)}, {words.names(found)} could each be {words.quoted(name)}. "
                "Rename or remove one."
            )
        if found:
            pairs[name] = found[0]
            taken.add(found[0])
    return pairs


def match_table(
    table: Table, training: Table, names: Sequence[str], pairs: Mapping[str, str] | None = None
) -> Matched:
    """`pairs` gives the table's column for those of the training columns `names` that it calls otherwise."""
    pairs = pair_columns(table, [name for name in names if name not in (pairs or {})]) | dict(pairs or {})
    if absent := [name for name in names if name not in pairs]:
        raise ColumnsAbsent(table, absent)
    table = _read_alike(table, training, {name: pairs[name] for name in names})
    columns = {}
    for name in names:
        series, model = table.frame[pairs[name]], training.frame[name]
        if training.columns[name].kind in (Kind.CATEGORY, Kind.TEXT):
            series = _spelled_alike(series, as_levels(model)[1])
        elif series.isna().all():
            series = pd.Series(np.nan, series.index)
        elif (kind_of(series), series.dtype.kind == "m") != (kind_of(model), model.dtype.kind == "m"):
            raise InputError(
                f"{words.quoted(pairs[name])} in {words.quoted(table.name)} does not hold "
                f"{'times' if model.dtype.kind == 'm' else kind_of(model) + 's'}, as it did in training."
            )
        columns[name] = series
    used = {None, *(pairs[name] for name in names)}
    notices = (
        replace(notice, text=f"In {words.quoted(table.name)}: {notice.text}", offers=(), plural=None)
        for notice in table.notices
        if notice.column in used
    )
    return Matched(pd.DataFrame(columns, copy=False), tuple(notices))


def _read_alike(table: Table, training: Table, pairs: Mapping[str, str]) -> Table:
    """A few rows cannot show what a column is, so it is read as the training table's was."""
    if not table.origin:
        return table
    own = table.origin.options
    model = training.origin.options if training.origin else own
    readings = {(pairs[name], how) for name, how in model.readings if name in pairs and how not in KINDS}
    for name, column in pairs.items():
        kind = training.columns[name].kind
        is_label = kind in (Kind.CATEGORY, Kind.TEXT)
        readings |= {(column, Reading.TEXT if is_label else Reading(kind.value))}
        readings |= {(column, Reading.KEEP_MARKS)} if is_label else set()
    options = replace(own, readings=frozenset(readings), missing=tuple({*own.missing, *model.missing}))
    for column, how in own.readings:
        options = options if how in KINDS else options.with_reading([column], how)
    return reopen_table(replace(table.origin, options=options), options)


def _spelled_alike(series: pd.Series, levels: Sequence[str]) -> pd.Series:
    """A label that differs from one level alone in letter case, padding or zeros is that level."""
    known, alike = set(levels), dict[str, str | None]()
    for level in levels:
        alike[_plain_label(level)] = None if _plain_label(level) in alike else level

    def spelled(text: str) -> str | None:
        if text in known:
            return text
        is_gap = text in marks.AMONG_CATEGORIES or text in marks.DOUBTFUL
        return alike.get(_plain_label(text)) or (None if is_gap else text)

    codes, texts = as_levels(series)
    merged, names = pd.factorize(np.array([*map(spelled, texts), None], object))
    return pd.Series(pd.Categorical.from_codes(merged[codes], pd.Index(names, dtype="str")), series.index)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _plain_label(text: str) -> str:
    plain = _plain(text).removesuffix(".")
    whole, _, fraction = plain.partition(".")
    return whole.lstrip("0") or "0" if whole.isdecimal() and not fraction.strip("0") else plain
