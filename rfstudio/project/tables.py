"""Stores a table: its values as they were read, and its cells as they were written."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NewType, get_type_hints

import numpy as np
import pandas as pd

from rfstudio.constraints import DISTINCT, FILLED, ColumnName, Count, Holds, Shape
from rfstudio.data.grid import Cells, Grid, RawColumn
from rfstudio.data.limits import MAX_COLUMNS
from rfstudio.data.notices import Change, Notice, Offer
from rfstudio.data.options import Habit, ImportOptions, Pasted, Reading
from rfstudio.data.table import Kind, Origin, Table, kind_of
from rfstudio.kernels.layout import Array
from rfstudio.project.archive import Packer, require
from rfstudio.project.codec import Codec

_TIME_UNITS = [(unit, 1) for unit in ("s", "ms", "us", "ns")]
_SAME, _AS_FLOATS = "same", "as-floats"  # cells that follow from the values


def _is_usable(values: Array, _: object) -> bool:
    if values.dtype.kind in "Mm":
        return np.datetime_data(values.dtype) in _TIME_UNITS
    return values.dtype.kind in "iu" or values.dtype in (np.float32, np.float64)


_Values = Annotated[
    np.ndarray, Shape("table rows", dtype=None), Holds(_is_usable, "holds neither numbers nor dates")
]
_Raw = NewType("_Raw", object)  # Cells or values; among cells as written, also _SAME or _AS_FLOATS


@dataclass(frozen=True)
class _Size:
    rows: Count
    columns: Annotated[
        list[str], FILLED, DISTINCT, Holds(lambda names, _: all(names) and len(names) <= MAX_COLUMNS)
    ]


@dataclass(frozen=True)
class _Contents:
    values: list[_Raw]
    as_written: list[_Raw]
    name: str
    path: Any  # text, though a file's name need not be Unicode
    checksum: str | None
    pasted: str | None
    labels: Mapping[ColumnName, str]
    options: ImportOptions
    found: ImportOptions
    sheets: tuple[str, ...]
    stray_columns: frozenset[str]
    habits: Mapping[ColumnName, Habit]
    file_notices: tuple[Notice, ...]
    column_notices: tuple[Notice, ...]

    def is_consistent(self, sizes: Mapping[str, int]) -> bool:
        is_path = self.path is None or (isinstance(self.path, str) and "\0" not in self.path)
        are_whole = not any(isinstance(each, str) for each in self.values)
        return is_path and are_whole and len(self.values) == len(self.as_written) == sizes["table columns"]


@dataclass(frozen=True)
class _Frame:
    """Holds the columns of a result's frame that are not those of the project's table."""

    rows: Count
    columns: Any
    added: tuple[ColumnName, ...] = ()  # by steps


def register_tables(codec: Codec) -> None:
    tables = list[Table]()  # the project's own is the last

    def write_table(table: Table) -> dict[str, Any]:
        tables.append(table)
        size = _Size(len(table.frame), list(table.frame.columns))
        return {**codec.unstructure(size), **codec.unstructure(_contents_of(table, codec.out))}

    def read_table(stored: Any) -> Table:
        size, source = codec.structure(stored, _Size), codec.source
        source.columns = {*size.columns, *source.derived_columns}
        source.sizes |= {"table rows": size.rows, "table columns": len(size.columns)}
        tables.append(_table_of(size.columns, codec.structure(stored, _Contents), source.folder))
        return tables[-1]

    def write_frame(frame: pd.DataFrame) -> Any:
        usual = tables[-1].frame
        own = {name: _as_raw(series) for name, series in frame.items() if not series.equals(usual.get(name))}
        return codec.unstructure(
            _Frame(
                len(frame),
                codec.unstructure(own, Mapping[str, _Raw]),
                tuple(name for name in frame if name not in usual),
            )
        )

    def read_frame(stored: Any) -> pd.DataFrame:
        found, usual = codec.structure(stored, _Frame), tables[-1].frame
        codec.source.sizes["table rows"] = found.rows
        own: Any = codec.structure(found.columns, dict[ColumnName, _Raw])
        codec.source.sizes["table rows"] = len(usual)
        columns = {
            name: _from_raw(own[name]) if name in own else usual[name] for name in (*usual, *found.added)
        }
        require({len(each) for each in columns.values()} == {found.rows}, "has columns of different lengths")
        return pd.DataFrame(columns, copy=False)

    def write_raw(raw: Any) -> Any:
        kind = Cells if isinstance(raw, Cells) else _Values
        return raw if isinstance(raw, str) else codec.unstructure(raw, kind)

    def read_raw(stored: Any) -> Any:
        kind: Any = Cells if isinstance(stored, dict) else _Values
        return stored if stored in (_SAME, _AS_FLOATS) else codec.structure(stored, kind)

    codec.register(_Raw, write_raw, read_raw)
    codec.register(Offer, lambda offer: _write_offer(offer, codec), lambda stored: _read_offer(stored, codec))
    codec.register(Table, write_table, read_table)
    codec.register(pd.DataFrame, write_frame, read_frame)


def _write_offer(offer: Offer, codec: Codec) -> dict[str, Any]:
    if offer.change is Change.READ_COLUMNS:
        return {"label": offer.label, "reading": offer.value.value, "columns": list(offer.columns)}
    return {"label": offer.label, "option": offer.value[0], "value": codec.unstructure(offer.value[1])}


def _read_offer(stored: Any, codec: Codec) -> Offer:
    label = codec.structure(stored["label"], str)
    if "reading" in stored:
        columns = codec.structure(stored["columns"], tuple[ColumnName, ...])
        require(columns, "is about no column")
        return Offer(label, Change.READ_COLUMNS, codec.structure(stored["reading"], Reading), columns)
    kind = get_type_hints(ImportOptions, include_extras=True)[stored["option"]]
    return Offer(label, Change.READ_FILE, (stored["option"], codec.structure(stored["value"], kind)))


def _as_raw(series: pd.Series) -> RawColumn:
    if kind_of(series) is Kind.CATEGORY:
        return Cells(series.cat.codes.to_numpy(), series.cat.categories.tolist(), is_category=True)
    if kind_of(series) is Kind.TEXT:
        codes, texts = pd.factorize(series)
        return Cells(codes, texts.tolist())
    return series.to_numpy()


def _from_raw(raw: RawColumn) -> Any:
    if not isinstance(raw, Cells):
        return raw
    if raw.is_category:
        return pd.Categorical.from_codes(raw.codes, pd.Index(raw.texts, dtype="str"))
    return pd.array(raw.spread(np.array(raw.texts, dtype=object), np.nan), dtype="str")


def _contents_of(table: Table, out: Packer) -> _Contents:
    assert table.origin
    source, grid = table.origin.source, table.origin.grid
    values, as_written = [], []
    # One column at a time: the objects of a wide table's columns would make the garbage collector stall the window.
    for raw, (_, series) in zip(grid.columns, table.frame.items(), strict=True):
        out.progress.check()
        values.append(_Raw(_as_raw(series)))
        as_written.append(_Raw(_in_short(raw, series)))
    path = None
    if not isinstance(source, Pasted):
        # A file's folders tell who the user is and what else they work on.
        path = os.fspath(source.absolute()) if out.is_private else source.name
    return _Contents(
        values=values,
        as_written=as_written,
        name=table.name,
        path=path,
        checksum=table.origin.checksum,
        labels=grid.labels,
        pasted=source.text if isinstance(source, Pasted) else None,
        options=table.origin.options,
        found=grid.found,
        sheets=grid.sheets,
        stray_columns=grid.overflow,
        habits=table.habits,
        file_notices=grid.notices,
        column_notices=table.notices[len(grid.notices) :],
    )


def _table_of(names: list[str], found: Any, folder: Path) -> Table:
    frame = pd.DataFrame(dict(zip(names, map(_from_raw, found.values), strict=True)), copy=False)
    raws = [_in_full(raw, frame[name]) for name, raw in zip(names, found.as_written, strict=True)]
    grid = Grid(
        names,
        raws,
        found.found,
        found.file_notices,
        found.sheets,
        overflow=found.stray_columns,
        labels=found.labels,
    )
    source = Pasted(found.pasted or "") if found.path is None else folder / found.path
    origin = Origin(source, found.options, grid, found.checksum)
    return Table(found.name, frame, found.file_notices + found.column_notices, origin, found.habits)


def _in_short(raw: RawColumn, series: pd.Series) -> RawColumn | str:
    """Returns a mark in place of cells that follow from their values to the last bit, and else the cells."""
    if isinstance(raw, Cells) or kind_of(series).is_label:
        return raw
    values, short = series.to_numpy(), _SAME
    if values.dtype.kind in "iu" and raw.dtype == np.float64:
        values, short = values.astype(np.float64), _AS_FLOATS
    return short if raw.dtype == values.dtype and raw.tobytes() == values.tobytes() else raw


def _in_full(raw: RawColumn | str, series: pd.Series) -> RawColumn:
    if not isinstance(raw, str):
        return raw
    require(raw == _SAME or series.dtype.kind in "iu", "has cells that do not fit their values")
    return _as_raw(series) if raw == _SAME else series.to_numpy(np.float64)
