"""Defines what a step must be able to do, and the table in the making that it works on."""

import csv
import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import pandas as pd

from rfstudio import words
from rfstudio.errors import InputError
from rfstudio.kernels.layout import Array

Finder = Callable[[str], str]  # from a typed name to the column that it means


@dataclass(frozen=True)
class Title:
    """What charts and sentences call a column."""

    name: str
    unit: str = ""


@dataclass(frozen=True, eq=False)
class Prepared:
    """A table after some steps."""

    frame: pd.DataFrame
    kept: Array | None = None  # where its rows stand in the file's table, unless they are all there
    titles: Mapping[str, Title] = field(default_factory=dict)
    logarithms: Mapping[str, float] = field(default_factory=dict)  # by column: what was added first
    unlogged: Mapping[str, pd.Series] = field(default_factory=dict)  # those columns in their own units
    sources: Mapping[str, frozenset[str]] = field(default_factory=dict)  # all that a new column was made from

    def with_column(self, name: str, values: object) -> "Prepared":
        if name in self.frame:
            frame = self.frame.copy(deep=False)
            frame[name] = values
        else:  # pandas warns of an insertion among many separate columns, which tables keep so as to share them
            frame = pd.concat([self.frame, pd.DataFrame({name: values}, self.frame.index)], axis=1)
        offsets = {key: offset for key, offset in self.logarithms.items() if key != name}
        return replace(
            self, frame=frame, logarithms=offsets, unlogged={key: self.unlogged[key] for key in offsets}
        )

    def own(self, name: str) -> pd.Series:
        """Returns a column in its own units, which is how steps mean it even after a logarithm."""
        return self.unlogged[name] if name in self.unlogged else self.frame[name]

    def of_rows(self, rows: Array, names: Iterable[str]) -> "Prepared":
        """Returns some rows of some columns."""
        frame = pd.DataFrame({name: _taken(self.frame[name], rows) for name in names}, copy=False)
        unlogged = {name: pd.Series(_taken(series, rows)) for name, series in self.unlogged.items()}
        return replace(
            self, frame=frame, unlogged=unlogged, kept=rows if self.kept is None else self.kept[rows]
        )

    def require_free(self, title: str, of: str) -> None:
        """Raises an InputError if a column other than `of` is shown under this title."""
        others = (name for name in self.frame if name != of)
        if any(
            title == shown_title(self.titles.get(name, Title(name)), self.logarithms.get(name))
            for name in others
        ):
            raise InputError(f"Another column is called {words.quoted(title)}.")


def _taken(series: pd.Series, rows: Array) -> object:
    cells = series.array.take(rows)
    return cells.remove_unused_categories() if isinstance(cells, pd.Categorical) else cells


@dataclass(frozen=True)
class Step(ABC):
    key: ClassVar[str]  # its name in project files, and its flag
    usage: ClassVar[str]  # of the flag's value
    help: ClassVar[str]

    @property
    @abstractmethod
    def inputs(self) -> tuple[str, ...]:
        """Returns the columns that it reads."""

    @property
    @abstractmethod
    def text(self) -> str:
        """Returns what it does, as an order such as "Keep rows where age < 65"."""

    @property
    @abstractmethod
    def argument(self) -> str:
        """Returns the value of its flag."""

    @classmethod
    @abstractmethod
    def parse(cls, argument: str, find: Finder) -> Self:
        """Returns the step for the value of its flag, or raises an InputError."""

    @abstractmethod
    def apply(self, table: Prepared) -> Prepared:
        """Returns the table after the step, or raises an InputError."""

    def learnt_from(self, frame: pd.DataFrame) -> Self:
        """Returns the step with whatever it takes from the training table, or raises an InputError."""
        return self

    @classmethod
    def fields_of(cls, argument: str, least: int, most: int | None = None) -> list[str]:
        """Splits a flag's value at commas, as a line of a CSV file."""
        fields = next(csv.reader([argument], skipinitialspace=True), [])
        if not least <= len(fields) <= (most or len(fields)):
            raise InputError(f"--{cls.key} takes {cls.usage}, not {words.quoted(argument)}.")
        return fields


def joined(fields: Iterable[str], separator: str = ",") -> str:
    csv.writer(line := io.StringIO(), delimiter=separator, lineterminator="\n").writerow(fields)
    return line.getvalue()[:-1]


@dataclass(frozen=True)
class ColumnStep(Step):
    column: str

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.column,)


@dataclass(frozen=True)
class Rename(ColumnStep):
    """Files and flags keep the column's own name, so that new rows still match."""

    title: Title

    key, usage = "rename", "COLUMN,NAME[,UNIT]"
    help = "call a column otherwise in charts and sentences"

    @property
    def text(self) -> str:
        return f"Call {words.quoted(self.column)} {words.quoted(shown_title(self.title))}"

    @property
    def argument(self) -> str:
        return joined((self.column, self.title.name, *filter(None, [self.title.unit])))

    @classmethod
    def parse(cls, argument: str, find: Finder) -> Self:
        column, *title = cls.fields_of(argument, 2, 3)
        return cls(find(column), Title(*title))

    def apply(self, table: Prepared) -> Prepared:
        if not self.title.name.strip():
            raise InputError("A column needs a name.")
        table.require_free(shown_title(self.title), self.column)
        return replace(table, titles={**table.titles, self.column: self.title})


def shown_title(title: Title, offset: float | None = None) -> str:
    """Returns a name with its unit. With an offset, it is that of the logarithm."""
    if offset is None:
        return f"{title.name} ({title.unit})" if title.unit else title.name
    added = f" + {offset:g}" if offset else ""
    return f"log({title.name}{f' in {title.unit}' if title.unit else ''}{added})"
