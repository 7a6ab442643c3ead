"""`rfstudio analyze`"""

import argparse
import contextlib
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rfstudio import words
from rfstudio.cli.request import asked_topics, prepare_study
from rfstudio.cli.terminal import print_notices, shown_progress
from rfstudio.cli.text import as_text
from rfstudio.errors import InputError
from rfstudio.present import export
from rfstudio.present.notices import notices_of
from rfstudio.present.topics import USUAL, Topic
from rfstudio.progress import Progress
from rfstudio.study.catalogue import IMPORTANCE, OVERVIEW, VERDICT, Analysis
from rfstudio.study.experiments import BORUTA, TUNING, Experiment
from rfstudio.study.pipeline import Pipeline, planned, try_out
from rfstudio.study.study import Study
from rfstudio.study.warmup import COMPILING, exercise_kernels, load_kernels


def run(arguments: argparse.Namespace) -> None:
    asked = asked_topics(arguments)
    study = prepare_study(arguments)
    if arguments.out:
        _prepare_folder(arguments, export.file_names([*USUAL, *asked]))
    elif arguments.json and (arguments.extras or arguments.sweep or arguments.tree):
        print(
            "Note: --with, --sweep and --tree add nothing to the JSON. Their files need --out.",
            file=sys.stderr,
        )
        asked = []
    with shown_progress() as progress:
        if not load_kernels():
            print(f"Note: {COMPILING}.", file=sys.stderr)
            exercise_kernels()
        study = _compute(study, asked, arguments, progress)
    print_notices(notices_of(study))
    if arguments.out:
        with _writing_to(arguments.out):
            for name, frame in export.result_frames(study, [*USUAL, *asked], arguments.threads):
                export.write_csv(frame, arguments.out / name)
    print(json.dumps(export.summary(study), indent=2) if arguments.json else as_text(study, asked))


def _compute(
    study: Study, asked: Sequence[Topic[Any]], arguments: argparse.Namespace, progress: Progress
) -> Study:
    """Selecting and tuning come first, since they decide the forest that all the rest is about."""

    def tried(study: Study, experiment: Experiment[Any]) -> Study:
        return study.with_trial(experiment, try_out(study, experiment, progress, arguments.threads))

    if arguments.keep_confirmed:
        study = planned(tried(study, BORUTA).keeping_confirmed())
        if not study.dataset:
            raise InputError("Boruta confirmed no feature, so there is none to keep.")
    if arguments.tune:
        study = tried(study, TUNING)
        best = study.trials[TUNING].result.best
        study = study.adopting(features_per_node=best.features_per_node, split_rule=best.split_rule)
    usual = (
        (*OVERVIEW, *(topic.source for topic in USUAL))
        if arguments.out
        else ()
        if arguments.json
        else (IMPORTANCE,)
    )
    sources = [*VERDICT, *usual, *(topic.source for topic in asked)]
    wanted = [source for source in sources if isinstance(source, Analysis)]
    *_, study = Pipeline(arguments.threads).complete(study, lambda: wanted, progress)
    for source in sources:
        if isinstance(source, Experiment) and source not in study.trials:
            study = tried(study, source)
    return study


def _prepare_folder(arguments: argparse.Namespace, names: Sequence[str]) -> None:
    with _writing_to(arguments.out):
        arguments.out.mkdir(parents=True, exist_ok=True)
    for source in filter(None, (arguments.file, arguments.test)):
        if any(path.exists() and path.samefile(source) for path in map(arguments.out.joinpath, names)):
            raise InputError(
                f"The results would overwrite {words.quoted(source.name)}. Choose another --out."
            )


@contextlib.contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"The results cannot be written to “{folder}”: {cause}.") from error
