"""Writes a DataFrame as text in the many ways that people and programs do."""

import gzip
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    decimal: str = "."
    thousands: str = ""
    sign: str = "{}"  # around each number, such as "${}" or "{} %"
    gap: str = ""
    date: str = "%Y-%m-%d"
    quote_all: bool = False
    padding: str = ""
    line_end: str = "\n"
    encoding: str = "utf-8"
    above: tuple[str, ...] = ()
    below: tuple[str, ...] = ()
    header: bool = True
    row_names: bool = False
    empty_rows: bool = False
    empty_columns: int = 0
    gzipped: bool = False

    def write(self, frame):
        rows = [[self._spell(cell) for cell in row] for row in frame.astype(object).to_numpy()]
        if self.row_names:
            rows = [[str(number), *row] for number, row in enumerate(rows, start=1)]
        lines = [self._line(row) for row in ([list(frame.columns)] if self.header else []) + rows]
        if self.empty_rows:
            lines.insert(
                len(lines) // 2 + 1, "" if self.separator == " " else self.separator * (frame.shape[1] - 1)
            )
            lines.append("")
        data = self.line_end.join([*self.above, *lines, *self.below, ""]).encode(self.encoding)
        return gzip.compress(data) if self.gzipped else data

    def _spell(self, cell):
        if pd.isna(cell):
            return self.gap
        if isinstance(cell, pd.Timestamp):
            return cell.strftime(self.date)
        if isinstance(cell, str):
            return cell
        marks = {ord(","): self.thousands, ord("."): self.decimal}
        return self.sign.format(f"{cell:,}".translate(marks))

    def _line(self, row):
        return self.separator.join(map(self._quote, row)) + self.separator * self.empty_columns

    def _quote(self, text):
        if (
            self.quote_all
            or any(mark in text for mark in (self.separator, '"', "\n"))
            or (self.separator == " " and not text)
        ):
            return '"' + text.replace('"', '""') + '"'
        return self.padding + text + self.padding if text else text
