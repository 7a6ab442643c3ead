"""Reads delimited text. pandas' fast parser takes the plain numbers; every other column stays text."""

import io
import itertools
import re
import warnings
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rfstudio.data.cells.marks import is_gap
from rfstudio.data.cells.numbers import CODE
from rfstudio.data.cells.spelled_numbers import read_number
from rfstudio.data.formats.separator import find_separator, split_lines
from rfstudio.data.grid import Cells, Grid, RawColumn, is_filled
from rfstudio.data.header import ROWS_EXAMINED, find_header
from rfstudio.data.limits import Unreadable, check_shape
from rfstudio.data.notices import Notice
from rfstudio.data.options import ImportOptions
from rfstudio.kernels.layout import Array
from rfstudio.progress import Progress

_BYTES_EXAMINED = 2_000_000
_CELLS_EXAMINED = 20_000
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.I | re.S)
_SCAN_BYTES = 1 << 20


def read_delimited(data: bytes, options: ImportOptions, progress: Progress) -> Grid:
    """`data` is UTF-8 with Unix line ends."""
    lines = _first_lines(data)
    declared = _SEPARATOR_LINE.fullmatch(lines[0])
    texts = ["\n", *lines[1:]] if declared else lines
    separator = options.separator or (declared[1] if declared else find_separator(texts))
    rows, line_ends = zip(*itertools.islice(split_lines(texts, separator), ROWS_EXAMINED), strict=True)
    header = find_header(rows, replace(options, separator=separator))
    names = [] if header.row is None else list(rows[header.row])
    sample = [row for row in rows[header.first_data_row :] if row]
    if names and _has_row_names(names, sample):
        names.insert(0, "")
    width = max(len(names), *map(len, sample), 1)
    check_shape(data.count(b"\n"), width)

    start = len("".join(lines[: (0, *line_ends)[header.first_data_row]]).encode())
    decimal, gap_marks = _habits(sample)
    found = ImportOptions(
        separator=separator,
        decimal=options.decimal or decimal,
        header_row=header.as_option,
        missing=gap_marks,
    )
    body = _Body(data, start, found, progress)
    columns = body.read(width, sample)
    notices = (*header.notices, *_swallowed_rows(columns, separator))
    short_rows = body.short_rows(columns, len(names) or Counter(map(len, sample)).most_common(1)[0][0])
    return Grid(names + [""] * (len(columns) - len(names)), columns, found, notices, short_rows=short_rows)


def _first_lines(data: bytes) -> list[str]:
    stream, lines = io.BytesIO(data), list[str]()
    while len(lines) < 3 * ROWS_EXAMINED and (len(lines) < 4 or stream.tell() < _BYTES_EXAMINED):
        line = stream.readline(10 * _BYTES_EXAMINED)
        if len(line) == 10 * _BYTES_EXAMINED:
            raise Unreadable(f"line {len(lines) + 1} is longer than {len(line) / 1e6:.0f} MB")
        if not line:
            break
        lines.append(line.decode())
    return lines


def _has_row_names(names: list[str], sample: list[list[str]]) -> bool:
    """R writes no name above its row names. A separator at the end of each row is something else."""
    are_longer = bool(sample) and all(len(row) == len(names) + 1 for row in sample)
    return (
        are_longer
        and any(row[-1].strip() for row in sample)
        and len({row[0] for row in sample}) == len(sample)
    )


def _habits(sample: list[list[str]]) -> tuple[str | None, tuple[str, ...]]:
    """The decimal mark, where some cell leaves no doubt, and the marks for a gap that stand among numbers."""
    lead, gap_marks, budget = 0, set(), _CELLS_EXAMINED
    for column in itertools.zip_longest(*sample, fillvalue=""):
        texts = {cell.strip() for cell in column}
        gaps = set(filter(is_gap, texts))
        spelled = [read_number(text) for text in texts - gaps]
        if spelled and 2 * spelled.count(None) < len(spelled):
            lead += sum((each.with_point is None) - (each.with_comma is None) for each in spelled if each)
            gap_marks |= gaps
        if (budget := budget - len(column)) < 0:
            break
    return "," if lead > 0 else "." if lead < 0 else None, tuple(sorted(gap_marks - {""}))


class _Body:
    """The rows of data."""

    def __init__(self, data: bytes, start: int, found: ImportOptions, progress: Progress) -> None:
        self._data, self._start, self._found, self._progress = data, start, found, progress
        self._separator = found.separator or ","
        self._lengths: Array | None = None

    def read(self, width: int, sample: list[list[str]]) -> list[RawColumn]:
        as_text = self._not_plain(width, len(sample))
        # pandas can drop the cells past the last column in silence, so a spare one is there to catch them.
        frame = self._parse(width + 1, as_text)
        if frame is None or frame[width].notna().any():
            width = max(width, int(self._row_lengths().max()))
            check_shape(len(self._row_lengths()), width)
            frame = self._parse(width + 1, as_text)
        if frame is not None and (
            late := {i for i, kind in enumerate(frame.dtypes) if kind.kind not in "if"} - as_text
        ):
            frame = self._parse(width + 1, as_text := as_text | late)
        if frame is None:
            raise Unreadable("its quotation marks do not pair up")
        columns = (series.to_numpy() for _, series in frame.items())
        return [Cells.of(cells) if index in as_text else cells for index, cells in enumerate(columns)][:width]

    def short_rows(self, columns: list[RawColumn], width: int) -> Array | None:
        """pandas pads a short row, so only the count of separators shows that there was one."""
        while width > 1 and not is_filled(columns[width - 1]).any():
            width -= 1
        is_short = ~is_filled(columns[width - 1])
        if self._separator == " ":
            return is_short & (self._row_lengths() < width) if is_short.any() else None
        if not is_short.any():
            return None
        texts = (column for column in columns if isinstance(column, Cells))
        n_inside = sum(
            int(np.dot([text.count(self._separator) for text in c.texts], c.counts)) for c in texts
        )
        n_separators = self._data.count(self._separator.encode(), self._start) - n_inside
        if n_separators == len(is_short) * (len(columns) - 1):
            return None
        return self._row_lengths() < width if len(self._row_lengths()) == len(is_short) else None

    def _not_plain(self, width: int, n_sampled: int) -> set[int]:
        """The columns that need a closer look than the fast parser gives."""
        head = self._parse(width + 1, set(), n_sampled)
        if head is None:
            return set(range(width))
        as_text = {index for index, kind in enumerate(head.dtypes) if kind.kind not in "if"}
        if self._found.decimal is None and self._separator != ",":  # 1.234 may be a thousand and more
            as_text |= {
                index for index, series in head.items() if series.dtype.kind == "f" and (series % 1 > 0).any()
            }
        if self._has_codes():
            as_text |= {
                index for index, series in head.items() if index in as_text or not (series % 1 > 0).any()
            }
        return as_text - {width}

    def _has_codes(self) -> bool:
        """Whether any cell is like 007 or a very long number, which the fast parser would alter."""
        is_edge = np.zeros(256, bool)
        is_edge[list(f'{self._separator}\n" \t'.encode())] = True
        data = np.frombuffer(self._data, np.uint8)
        for start in range(max(self._start - 1, 0), len(data), _SCAN_BYTES):
            block = np.append(data[start : start + _SCAN_BYTES + 32], np.full(32, ord("\n"), np.uint8))
            is_digit = block - np.uint8(ord("0")) < 10
            places = np.flatnonzero((block[1:-1] == ord("0")) & is_digit[2:] & ~is_digit[:-2])
            places = places[is_edge[block[places]] & (places < _SCAN_BYTES)] + 2
            for _ in range(24):
                if is_edge[block[places]].any():
                    return True
                places = places[is_digit[places]] + 1
        first_cell = re.match(rb"\d+", self._data[self._start : self._start + 32])
        return bool(first_cell and CODE.fullmatch(first_cell[0].decode()))

    def _parse(self, width: int, as_text: set[int], n_rows: int | None = None) -> pd.DataFrame | None:
        """None if some row is longer than `width`."""
        marks = ["", *self._found.missing]
        decimal = self._found.decimal or "."
        settings: dict[str, Any] = {
            "sep": r"\s+" if self._separator == " " else self._separator,
            "decimal": decimal,
            "dtype": dict.fromkeys(as_text, object),
            "na_values": {i: [""] if i in as_text else marks for i in range(width)} if as_text else marks,
        }
        if decimal == self._separator:  # the numbers are quoted, which the fast parser does not allow for
            settings["decimal"] = "\x01"
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                return pd.read_csv(
                    self._stream(report=n_rows is None),
                    header=None,
                    names=range(width),
                    index_col=False,
                    nrows=n_rows,
                    keep_default_na=False,
                    skipinitialspace=True,
                    skip_blank_lines=False,
                    low_memory=width < 1000,  # in chunks of a few rows, a wide table takes far longer
                    **settings,
                )
        except pd.errors.ParserError as error:
            if unclosed := re.search(r"EOF inside string starting at row (\d+)", str(error)):
                cause = (
                    f"a quotation mark in row {int(unclosed[1]) + 1:,} is never closed. Is the file cut off?"
                )
                raise Unreadable(cause) from error
            return None

    def _row_lengths(self) -> Array:
        if self._lengths is None:
            lines = io.TextIOWrapper(self._stream(report=True), "utf-8", newline="")
            self._lengths = np.fromiter(
                (len(row) for row, _ in split_lines(lines, self._separator)), np.int64
            )
        return self._lengths

    def _stream(self, report: bool) -> io.BytesIO:
        stream = _Watched(self._data, self._progress if report else Progress())
        stream.seek(self._start)
        return stream


class _Watched(io.BytesIO):
    """Reports how far it has been read, and lets the reading be cancelled."""

    def __init__(self, data: bytes, progress: Progress) -> None:
        super().__init__(data)
        self._size, self._progress = len(data), progress

    def read(self, size: int | None = -1, /) -> bytes:
        self._progress.check()
        self._progress.report(self.tell() / self._size)
        return super().read(size)

    read1 = read


def _swallowed_rows(columns: list[RawColumn], separator: str) -> list[Notice]:
    """A stray quotation mark makes one cell of everything up to the next."""
    for cells in columns:
        if isinstance(cells, Cells):
            suspects = np.array(
                ["\n" in text and text.count(separator) >= len(columns) - 1 > 0 for text in cells.texts], bool
            )
            if separator != " " and suspects.any():
                row, text = cells.first(suspects)
                found = f"One cell in row {row:,} holds {len(text.splitlines()):,} lines that look like rows."
                return [
                    Notice(
                        "quote", f"{found} A stray quotation mark may have swallowed them.", is_warning=True
                    )
                ]
    return []
