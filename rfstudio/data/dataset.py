"""The rows and columns that a forest trains on, as arrays."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from rfstudio import words
from rfstudio.data.folds import hold_out
from rfstudio.data.limits import MAX_CLASSES, MAX_LEVELS
from rfstudio.data.roles import BY_CHOICE, Roles
from rfstudio.data.schema import Feature, Schema, Task
from rfstudio.data.table import Kind, Table, as_levels, as_numbers, kind_of
from rfstudio.errors import InputError
from rfstudio.kernels.layout import MAX_ROWS, Array

MAX_TARGET_SIZE = 1e60  # standard errors of squared errors take its fourth power


@dataclass(frozen=True, eq=False)
class Dataset:
    schema: Schema
    values: Array  # float64 [row, feature]; a level is its number, a gap is NaN
    target: Array  # float64; a class is its number
    rows: Array  # where each row stands in the table, from 0
    groups: Array | None = None  # each row's group, numbered from 0 without gaps
    held_out: Array = field(default_factory=lambda: np.empty(0, np.int64))  # table rows kept for a test

    def __post_init__(self) -> None:
        name = words.quoted(self.schema.target)
        if len(self.rows) > MAX_ROWS:
            raise InputError(f"There are {len(self.rows):,} rows; a forest can take {MAX_ROWS:,}.")
        if self.n_classes > MAX_CLASSES:
            raise InputError(
                f"{name} has {self.n_classes:,} different values, too many to predict as classes "
                f"(the limit is {MAX_CLASSES:,}). Choose another column, or regression if it is a quantity."
            )
        if np.abs(self.target).max(initial=0) > MAX_TARGET_SIZE:
            raise InputError(f"{name} has values beyond {MAX_TARGET_SIZE:.0e}. Express it in a larger unit.")

    @property
    def n_rows(self) -> int:
        return len(self.rows)

    @property
    def n_features(self) -> int:
        return len(self.schema.features)

    @property
    def n_classes(self) -> int:
        return len(self.schema.classes)

    @cached_property
    def n_units(self) -> int:
        """What trees draw: rows, or groups."""
        return self.n_rows if self.groups is None else int(self.groups.max()) + 1

    def rows_without_target(self, n_table_rows: int) -> Array:
        return np.delete(np.arange(n_table_rows), np.r_[self.rows, self.held_out])

    @cached_property
    def class_sizes(self) -> Array:
        return np.bincount(self.target.astype(np.int64), minlength=self.n_classes)


def build_dataset(table: Table, roles: Roles) -> Dataset:
    """Keep the rows that have a target. Levels come from those rows alone."""
    labels, name = table.frame[roles.target], words.quoted(roles.target)
    is_number = table.columns[roles.target].kind is Kind.NUMBER
    rows = np.flatnonzero(has_target(labels))
    if len(rows) < 2:
        raise InputError(f"{name} has a value in {words.count(len(rows), 'row')}; a forest needs at least 2.")
    rows, held_out = _divide(table, roles, rows)
    frame = table.frame if len(rows) == len(labels) else table.frame.iloc[rows]

    classes: tuple[str, ...] = ()
    if roles.task is Task.CLASSIFICATION:
        target, classes = as_levels(frame[roles.target])
        if len(classes) == 1:
            raise InputError(
                f"{name} has only one class, {words.quoted(classes[0])}, so there is nothing to tell apart. "
                "Choose another column to predict."
            )
    elif is_number:
        target = as_numbers(frame[roles.target])
    else:
        raise InputError(
            f"{name} does not hold numbers, so regression cannot predict it. Treat it as classes."
        )

    if not roles.features:
        raise InputError(_why_no_features(roles))
    for column in (table.columns[name] for name in roles.features):
        if column.kind in (Kind.CATEGORY, Kind.TEXT) and column.n_distinct > MAX_LEVELS:
            raise InputError(
                f"{words.quoted(column.name)} has {column.n_distinct:,} different values, too many for a category "
                f"(the limit is {MAX_LEVELS:,}). Leave it out."
            )
    schema = Schema(tuple(Feature.of(name, frame[name]) for name in roles.features), roles.target, classes)
    groups = None if roles.group is None else number_groups(frame[roles.group])
    if groups is not None and not groups.any():
        raise InputError(
            f"{words.quoted(roles.group)} makes one group of all rows, so none is left to judge by."
        )
    return Dataset(schema, schema.encode(frame), np.array(target, np.float64), rows, groups, held_out)


def has_target(labels: pd.Series) -> Array:
    return np.isfinite(as_numbers(labels)) if kind_of(labels) is Kind.NUMBER else labels.notna().to_numpy()


def number_groups(labels: pd.Series) -> Array:
    """A row without a group is a group of its own."""
    groups = pd.factorize(labels)[0].astype(np.int64)
    groups[groups < 0] = groups.max() + 1 + np.arange(np.count_nonzero(groups < 0))
    return groups


def _divide(table: Table, roles: Roles, rows: Array) -> tuple[Array, Array]:
    """The rows to train on, and those to test on."""
    if not roles.held_out:
        return rows, rows[:0]
    strata = pd.factorize(table.frame[roles.target].iloc[rows], sort=True)[0]
    groups = None if roles.group is None else number_groups(table.frame[roles.group].iloc[rows])
    is_held = hold_out(strata, groups, roles.held_out)
    if not 0 < is_held.sum() < len(rows) - 1:
        units = "rows" if groups is None else "groups"
        raise InputError(
            f"There are too few {units} to hold out {roles.held_out:.0%} of them and train on the rest."
        )
    return rows[~is_held], rows[is_held]


def _why_no_features(roles: Roles) -> str:
    start = f"There is no usable feature to predict {words.quoted(roles.target)} from"
    if not roles.left_out:
        return f"{start}: it is the table's only column."
    if set(roles.left_out.values()) == {BY_CHOICE}:
        return f"{start}: they have all been left out. Use at least one."
    reasons = [f"{words.quoted(name)} ({reason})" for name, reason in roles.left_out.items()]
    return f"{start}. Left out: {words.listing(reasons)}."
