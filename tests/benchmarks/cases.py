"""The tables that the benchmarks run on: generated ones, and those of a folder.

A folder's tables are its .csv and .csv.gz files, and the last column is the target. An INDEX.csv with the
columns file, target and task overrides that; it may also give R's error for each table as r_oob_error.
"""

import argparse
import csv
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification, make_friedman1

from rfstudio.data.building import build_dataset
from rfstudio.data.dataset import Dataset
from rfstudio.data.guessing import assign_roles
from rfstudio.data.reading import open_table
from rfstudio.data.roles import RequestedRoles, find_column
from rfstudio.errors import InputError
from rfstudio.tasks import TASKS
from tests import tables

INDEX = "INDEX.csv"


@dataclass(frozen=True)
class Case:
    name: str
    load: Callable[[], Dataset]
    r_oob_error: float | None = None


def _classes(n_rows, n_features):
    return tables.dataset(*make_classification(n_rows, n_features, n_informative=10, random_state=0), 2)


def _numbers(n_rows, n_features):
    return tables.dataset(*make_friedman1(n_rows, n_features, noise=1, random_state=0))


def _yes_or_no(n_rows, n_places):
    """Sequences of four letters, as three yes/no columns for each place. Two of three classes mostly show a motif."""
    rng = np.random.default_rng(0)
    letters, target = rng.integers(4, size=(n_rows, n_places)), rng.choice(3, n_rows, p=[0.25, 0.25, 0.5])
    for number, chances in enumerate(
        [(0.5, 0.7, 0.95, 0.95, 0.5, 0.6, 0.7), (0.4, 0.4, 0.5, 0.7, 0.95, 0.95, 0.4)]
    ):
        for place, chance in enumerate(chances, start=10 * number):
            letters[(target == number) & (rng.random(n_rows) < chance), place] = place % 4
    return tables.dataset(letters[:, :, None] == np.arange(3), target, 3)


def _many_classes(n_rows, n_classes):
    shape = {"n_informative": 12, "n_classes": n_classes, "n_clusters_per_class": 1}
    return tables.dataset(*make_classification(n_rows, 20, **shape, random_state=0), n_classes)


def _categories(n_rows, n_levels):
    """Six classes, and 16 numbers that are cut into equally common levels of no order."""
    values, target = make_classification(n_rows, 16, n_informative=10, n_classes=6, random_state=0)
    levels = np.random.default_rng(0).permutation(n_levels)[values.argsort(0).argsort(0) * n_levels // n_rows]
    return tables.dataset(levels, target, 6, range(16))


GENERATED = [
    Case("generated_yes_no", partial(_yes_or_no, 3000, 60)),
    Case("generated_tall", partial(_classes, 100_000, 30)),
    Case("generated_wide", partial(_classes, 300, 10_000)),
    Case("generated_regression", partial(_numbers, 50_000, 15)),
    Case("generated_many_classes", partial(_many_classes, 10_000, 100)),
    Case("generated_categories", partial(_categories, 10_000, 20)),
]


def cases_in(folder: Path) -> list[Case]:
    index = {}
    if (folder / INDEX).exists():
        with (folder / INDEX).open(encoding="utf-8-sig", newline="") as lines:
            index = {entry["file"]: entry for entry in csv.DictReader(lines)}
    cases = []
    for path in sorted({*folder.glob("*.csv"), *folder.glob("*.csv.gz")} - {folder / INDEX}):
        entry = index.get(path.name, {})
        load = partial(_read, path, entry.get("target"), entry.get("task"))
        reference = float(entry["r_oob_error"]) if entry.get("r_oob_error") else None
        cases.append(Case(path.name.removesuffix(".gz").removesuffix(".csv"), load, reference))
    return cases


def _read(path, target, task):
    table = open_table(path)
    target = find_column(table, target) if target else table.frame.columns[-1]
    return build_dataset(table, assign_roles(table, RequestedRoles(target, TASKS.get(task))))


def make_parser(description: str, folder_is_optional: bool) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, epilog=__doc__)
    parser.add_argument("folder", type=Path, nargs="?" if folder_is_optional else None)
    parser.add_argument("--only", metavar="NAME,...", help="run these tables, named without their endings")
    parser.add_argument("--trees", type=int, default=500, help="default: %(default)s")
    parser.add_argument("--threads", type=int, help="default: all cores")
    return parser


def chosen_cases(options: argparse.Namespace, extra: list[Case]) -> Iterator[tuple[Case, Dataset]]:
    """Loads one table at a time. One that cannot be used is reported and passed over."""
    found = cases_in(options.folder) if options.folder else []
    if options.folder and not found:
        sys.exit(f"There are no CSV files in {options.folder}.")
    cases = {case.name: case for case in [*found, *extra]}
    names = options.only.split(",") if options.only else list(cases)
    if unknown := [name for name in names if name not in cases]:
        sys.exit(f"No table is called {', '.join(unknown)}. There are: {', '.join(cases)}.")
    for name in names:
        try:
            yield cases[name], cases[name].load()
        except InputError as error:
            print(f"Skipped {name}: {error}", file=sys.stderr)
