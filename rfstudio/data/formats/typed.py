"""Turns cells that already have types, from workbooks and statistics packages, into a Grid."""

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rfstudio import words
from rfstudio.data.grid import Cells, Grid, RawColumn
from rfstudio.data.header import ROWS_EXAMINED, find_header
from rfstudio.data.notices import Notice, offer_option
from rfstudio.data.options import ImportOptions
from rfstudio.data.table import cell_text
from rfstudio.errors import InputError

_SHEETS_OFFERED = 3
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def grid_from_sheet(
    sheets: list[str], sheet: str, rows: list[list[Any]], n_above: int, options: ImportOptions
) -> Grid:
    rows = [[""] * len(rows[0])] * min(n_above, ROWS_EXAMINED // 2) + rows  # so that rows count as on screen
    header = find_header([list(map(_text, row)) for row in rows[:ROWS_EXAMINED]], options)
    names = [""] * len(rows[0]) if header.row is None else [cell_text(cell) for cell in rows[header.row]]
    body = rows[header.first_data_row :]
    columns = [_from_objects([row[index] for row in body]) for index in range(len(names))]
    notices = header.notices
    if others := [name for name in sheets if name != sheet and options.sheet is None]:
        text = f"The sheet {words.quoted(sheet)} is read. The workbook also has {words.names(others)}."
        offers = tuple(
            offer_option(f"Read {words.shorten(name, 16)}", "sheet", name)
            for name in others[:_SHEETS_OFFERED]
        )
        notices = (Notice("sheets", text, offers=offers), *notices)
    return Grid(
        names, columns, ImportOptions(sheet=sheet, header_row=header.as_option), notices, tuple(sheets)
    )


def grid_from_frame(frame: pd.DataFrame, labels: dict[str, dict[Any, str]]) -> Grid:
    columns, notices = list[RawColumn](), []
    for name, series in frame.items():
        named = labels.get(name, {})
        values = series.dropna().unique() if named else ()
        unnamed = [value for value in values if value not in named and value != ""]
        if len(values) > len(unnamed) and (len(values) > 2 * len(unnamed) or series.dtype.kind == "O"):
            texts = {value: named.get(value, cell_text(value)) for value in values}
            columns.append(_as_category(Cells.of(series.map(texts))))
            continue
        try:
            columns.append(_from_series(series))
        except (pd.errors.OutOfBoundsDatetime, pd.errors.OutOfBoundsTimedelta) as error:
            raise InputError(
                f"{words.quoted(str(name))} has a time of more than 290,000 years, which cannot be read. "
                "Its unit may be wrong."
            ) from error
        if len(values) > len(unnamed):  # such as the two ends of a scale, or 99 for "refused"
            value = next(value for value in values if value in named)
            place = (
                f"{cell_text(value)} = {words.quoted(named[value])} in row {np.argmax(series == value) + 1:,}"
            )
            text = (
                f"{words.quoted(name)} has labels for only some values ({place}), so it is read as numbers."
            )
            notices.append(Notice("partly-labelled", text, name, is_warning=True))
    return Grid([str(name) for name in frame.columns], columns, notices=tuple(notices))


def _as_category(cells: Cells) -> Cells:
    return replace(cells, is_category=True)


def _from_series(series: pd.Series) -> RawColumn:
    if isinstance(series.dtype, pd.CategoricalDtype):
        return _as_category(Cells.of(series.astype(object).map(cell_text)))
    if series.dtype.kind == "M":
        return (series.dt.tz_convert(None) if series.dt.tz else series).dt.as_unit("us").to_numpy()
    if series.dtype.kind == "m":
        return series.dt.as_unit("us").to_numpy()
    if series.dtype.kind in "iuf":
        return (
            series.to_numpy(np.int64)
            if series.dtype.kind == "i" and not series.hasnans
            else series.to_numpy(float, na_value=np.nan)
        )
    return _from_objects(series.astype(object).where(series.notna(), "").tolist())


def _from_objects(cells: Sequence[Any]) -> RawColumn:
    """A blank is the empty text."""
    types = {type(cell) for cell in cells if not (isinstance(cell, str) and not cell)}
    if types <= {int, float}:
        return np.array([np.nan if cell == "" else cell for cell in cells], float)
    if types <= {str}:
        return Cells.of(cells)
    return Cells.of([_text(cell) for cell in cells])


def _text(cell: Any) -> str:
    if isinstance(cell, dt.timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    text = cell_text(cell)
    # A real number among text must not be taken for a thousand and more.
    return text + "0" if not isinstance(cell, str) and _LIKE_THOUSANDS.fullmatch(text) else text
