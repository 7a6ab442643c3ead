"""Which topics a Study has results for, and under which heading each belongs."""

from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from typing import Any

from rfstudio.analyses.effects import Effect, PairEffect
from rfstudio.analyses.imputation import Method
from rfstudio.analyses.proximity_map import Distance
from rfstudio.data.schema import Task
from rfstudio.present import topics
from rfstudio.present.blocks import Block
from rfstudio.present.effects import N_CHARTED, effect_chart, pair_chart
from rfstudio.present.importance import importance_chart, importance_table
from rfstudio.present.predictions import predictions_table
from rfstudio.present.proximity_map import map_chart
from rfstudio.present.proximity_matrix import matrix_chart
from rfstudio.present.topics import Topic
from rfstudio.study import catalogue, row_analyses
from rfstudio.study.analysis import Analysis
from rfstudio.study.effects import LISTED_EFFECTS, effect_among, features_looked_at
from rfstudio.study.predictions import Predictions, predictions_for
from rfstudio.study.study import Study


class Chapter(StrEnum):
    """In the order of a report."""

    ERROR = "Error"
    TEST = "Error on the test rows"
    FEATURES = "Features"
    ROWS = "Rows"
    NEW_ROWS = "New rows"
    GAPS = "Filling the gaps"
    TREES = "Trees"
    TUNING = "Settings tried"
    OTHER = "Further analyses"


_CHAPTERS = {
    "roc": Chapter.ERROR,
    "reality-check": Chapter.ERROR,
    "selection": Chapter.FEATURES,
    "effects": Chapter.FEATURES,
    "clusters": Chapter.ROWS,
    "prototypes": Chapter.ROWS,
    "outliers": Chapter.ROWS,
    "mislabelled": Chapter.ROWS,
    "diversity": Chapter.TREES,
    "convergence": Chapter.TREES,
}
_MOST_CLASSES = 3  # with a column of votes each, so that the notes still fit on the page
_LISTED_BY_VARIANT = ("proximity", "euclidean-map", "imputation")
_IMPORTANCE = Topic(
    catalogue.IMPORTANCE,
    lambda study, found: [importance_chart(study.grown, found), importance_table(study.grown, found)],
)


def always_reported(study: Study) -> tuple[Analysis[Any], ...]:
    """What the verdict and the Overview show, and the answers for a new table."""
    clusters = (row_analyses.CLUSTERS,) if study.task is Task.UNSUPERVISED else ()
    new = (predictions_for(study.task),) if study.new_rows and not study.new_rows.problem else ()
    return (*catalogue.VERDICT, catalogue.ACCURACY, *catalogue.OVERVIEW, *clusters, *new)


def topics_in(study: Study) -> list[tuple[Chapter, Topic[Any]]]:
    """Those whose results are there, and hold for the present data and settings."""
    return [
        (chapter, topic)
        for chapter, topic in _candidates(study)
        if topic.result_in(study) is not None and all(each in study.results for each in topic.also_needs)
    ]


def _candidates(study: Study) -> Iterator[tuple[Chapter, Topic[Any]]]:
    named = topics.named_topics(study.task)
    if study.task is Task.UNSUPERVISED:  # mistaking real rows for shuffled ones says nothing about the rows
        del named["roc"]
    else:
        yield Chapter.ERROR, topics.ERRORS
    yield Chapter.TEST, topics.TEST
    yield Chapter.FEATURES, _IMPORTANCE
    for distance in Distance:
        yield Chapter.ROWS, Topic(row_analyses.map_of(distance), lambda *found: [map_chart(*found)])
    for name in dict.fromkeys([*_CHAPTERS, *named]):
        if name in named and name not in _LISTED_BY_VARIANT:
            yield _CHAPTERS.get(name, Chapter.OTHER), named[name]
    names = study.grown.dataset.schema.feature_names
    charted = [(names[effect.feature],) for effect in (study.result(LISTED_EFFECTS) or ())[:N_CHARTED]]
    for features in features_looked_at(study.results):
        if features not in charted:
            yield Chapter.FEATURES, Topic(effect_among(features), _effect_blocks)
    for by_cluster in (False, True):
        for out_of_bag in (True, False):
            yield Chapter.ROWS, _matrix_topic(by_cluster, out_of_bag)
    yield (
        Chapter.NEW_ROWS,
        Topic(predictions_for(study.task), _prediction_blocks),
    )
    yield Chapter.NEW_ROWS, topics.NOVELTY
    for method in Method:
        yield Chapter.GAPS, topics.named_topics(study.task, method)["imputation"]
    for options in sorted(_options_of("tree", study)):
        yield Chapter.TREES, topics.tree_topic(dict(options)["number"])
    yield Chapter.TUNING, topics.TUNE
    for options in _options_of("sweep", study):
        yield Chapter.TUNING, topics.sweep_topic(*options)


def _prediction_blocks(study: Study, found: Predictions) -> list[Block]:
    """What qualifies the test error stands beside it."""
    table = predictions_table(study, found, _MOST_CLASSES - bool(found.test))
    return [replace(table, sentence=" ".join([table.sentence, *(notice.text for notice in found.notices)]))]


def _effect_blocks(study: Study, found: Effect | PairEffect) -> list[Block]:
    return [effect_chart(study, found) if isinstance(found, Effect) else pair_chart(study, found)]


def _options_of(name: str, study: Study) -> list[Any]:
    sources: list[Any] = [*study.results, *study.trials]
    return [source.options for source in sources if source.name == name]


def _matrix_topic(by_cluster: bool, out_of_bag: bool) -> Topic[Any]:
    return Topic(
        row_analyses.matrix_of(by_cluster, out_of_bag),
        lambda study, found: [matrix_chart(study, found, by_cluster)],
    )
