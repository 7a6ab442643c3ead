"""`rfstudio analyze`"""

import argparse
import contextlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from rfstudio import words
from rfstudio.cli.source import read_as_asked
from rfstudio.cli.terminal import print_notices, shown_progress
from rfstudio.data.roles import Choices, find_column
from rfstudio.data.schema import Task
from rfstudio.data.table import Table
from rfstudio.errors import InputError
from rfstudio.forest.settings import Settings
from rfstudio.present import export
from rfstudio.present.importance import aligned, importance_chart
from rfstudio.present.notices import notices_of
from rfstudio.present.verdict import account, verdict
from rfstudio.study.catalogue import IMPORTANCE, OVERVIEW
from rfstudio.study.pipeline import Pipeline, planned
from rfstudio.study.study import Study
from rfstudio.study.warmup import COMPILING, exercise_kernels, load_kernels

_FEATURES_PRINTED = 10


def run(arguments: argparse.Namespace) -> None:
    study = _prepare(arguments)
    wanted = OVERVIEW if arguments.out else () if arguments.json else (IMPORTANCE,)
    with shown_progress() as progress:
        if not load_kernels():
            print(f"Note: {COMPILING}.", file=sys.stderr)
            exercise_kernels()
        *_, study = Pipeline(arguments.threads).complete(study, wanted, progress)
    print_notices(notices_of(study))
    if arguments.out:
        with _writing_to(arguments.out):
            for name, frame in export.result_frames(study, arguments.threads):
                export.write_csv(frame, arguments.out / name)
    print(json.dumps(export.summary(study), indent=2) if arguments.json else _as_text(study))


def _prepare(arguments: argparse.Namespace) -> Study:
    """Everything that can be refused is refused before the first tree grows."""
    settings = Settings(arguments.trees, arguments.features, arguments.seed)
    table = read_as_asked(arguments)
    study = planned(Study(table, _choices(table, arguments)))
    assert study.plan
    if not study.dataset:
        print_notices(table.notices)
        raise InputError(study.plan.problem)
    settings.rules(study.dataset)
    if arguments.out:
        with _writing_to(arguments.out):
            arguments.out.mkdir(parents=True, exist_ok=True)
        targets = (arguments.out / name for name in export.FILE_NAMES)
        if any(path.exists() and path.samefile(arguments.file) for path in targets):
            raise InputError(f"The results would overwrite {words.quoted(table.name)}. Choose another --out.")
    return study.with_settings(settings)


def _choices(table: Table, arguments: argparse.Namespace) -> Choices:
    target = None if arguments.target is None else find_column(table, arguments.target)
    used = frozenset(find_column(table, name) for name in arguments.use)
    ignored = frozenset(find_column(table, name) for name in arguments.ignore)
    if both := sorted(used & ignored):
        raise InputError(f"{words.names(both)} cannot be given to both --use and --ignore.")
    if target in used | ignored:
        raise InputError(f"{words.quoted(target)} is the target, so it cannot be given to --use or --ignore.")
    return Choices(target, Task(arguments.task) if arguments.task else None, used, ignored)


@contextlib.contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"The results cannot be written to “{folder}”: {cause}.") from error


def _as_text(study: Study) -> str:
    fit, importance = study.fit, study.result(IMPORTANCE)
    assert fit and importance
    schema, said, bars = fit.dataset.schema, verdict(fit), importance_chart(fit, importance)
    names = [words.shorten(name, 40) for name in bars.names[:_FEATURES_PRINTED]]
    width, show = max(map(len, names)), aligned(bars.values)
    return "\n".join(
        [
            f"{study.table.name}: {account(study)}",
            f"{schema.task.capitalize()} of {words.quoted(schema.target)}: {words.count(fit.n_trees, 'tree')}, "
            f"{words.count(fit.rules.features_per_node, 'feature')} per node, seed {fit.rules.seed}",
            "",
            said.headline,
            said.detail,
            "",
            bars.sentence,
            f"{bars.x_label}:",
            *(f"  {name:{width}}  {show(value):>9}" for name, value in zip(names, bars.values, strict=False)),
        ]
    )
