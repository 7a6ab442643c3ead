"""Rows to test a forest on: a share that was held out of the table, or another file."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rfstudio import words
from rfstudio.data.building import has_target, number_groups
from rfstudio.data.dataset import Dataset
from rfstudio.data.matching import match_table
from rfstudio.data.notices import Notice
from rfstudio.data.schema import UNSEEN_LEVEL, Schema
from rfstudio.data.table import Table, as_levels, as_numbers
from rfstudio.data.traps import fingerprints
from rfstudio.errors import InputError
from rfstudio.kernels.layout import Array

_MANY_REPEATS = 0.02


@dataclass(frozen=True, eq=False)
class TestRows:
    __test__ = False  # for pytest, which goes by the name

    dataset: Dataset | None  # None if the file cannot be used; the notice says why
    file_name: str | None  # None for held-out rows
    notices: tuple[Notice, ...]


def held_out_rows(table: Table, training: Dataset, group: str | None) -> TestRows:
    test = _encoded(table.frame, training.held_out, training.schema, group)
    return TestRows(test, None, _unseen(test, training))


def rows_of_file(file: Table, table: Table, training: Dataset) -> TestRows:
    schema, name = training.schema, words.quoted(file.name)
    try:
        matched = match_table(file, table, [*schema.feature_names, schema.target])
        rows = np.flatnonzero(has_target(matched.frame[schema.target]))
        if not len(rows):
            raise InputError(f"No row of {name} has a value for {words.quoted(schema.target)}.")
        test = _encoded(matched.frame, rows, schema, None)
    except InputError as error:
        return TestRows(None, file.name, (Notice("test", f"There is no test. {error}", is_warning=True),))
    notices = [*matched.notices, *_unseen(test, training)]
    if n_skipped := len(file.frame) - len(rows):
        notices.append(
            Notice("test", f"In {name}, {words.count(n_skipped, 'row')} without a target cannot be scored.")
        )
    if (n_known := np.isin(fingerprints(test), fingerprints(training)).sum()) > _MANY_REPEATS * len(rows):
        text = f"{n_known:,} of the {len(rows):,} rows of {name} are also training rows, which flatters the test error."
        notices.append(Notice("test", text, is_warning=True))
    return TestRows(test, file.name, tuple(notices))


def _encoded(frame: pd.DataFrame, rows: Array, schema: Schema, group: str | None) -> Dataset:
    """A class that training never saw is listed after the others, and so always counts as wrong."""
    frame = frame.iloc[rows]
    if schema.classes:
        codes, names = as_levels(frame[schema.target])
        schema = replace(schema, classes=tuple(dict.fromkeys([*schema.classes, *names])))
        target = np.array([schema.classes.index(name) for name in names])[codes]
    else:
        target = as_numbers(frame[schema.target])
    groups = None if group is None else number_groups(frame[group])
    return Dataset(schema, schema.encode(frame), np.array(target, np.float64), rows, groups)


def _unseen(test: Dataset, training: Dataset) -> tuple[Notice, ...]:
    notices = []
    if classes := test.schema.classes[training.n_classes :]:
        n_rows = words.count(int(test.class_sizes[training.n_classes :].sum()), "test row")
        text = f"Training has no class {words.names(classes)}, so {n_rows} must be wrong."
        notices.append(Notice("test", text, is_warning=True))
    features = [(index, feature.name) for index, feature in enumerate(test.schema.features) if feature.levels]
    if names := [name for index, name in features if (test.values[:, index] == UNSEEN_LEVEL).any()]:
        text = (
            f"Some test rows have a value of {words.names(names)} that training never saw. "
            "They follow the larger branch."
        )
        notices.append(Notice("test", text))
    return tuple(notices)
