"""Everything that can be asked for by name: what it needs, how it is shown, and its files."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic

import pandas as pd

from rfstudio.analyses.accuracy import Accuracy
from rfstudio.analyses.imputation import Method
from rfstudio.analyses.proximity_map import Distance
from rfstudio.analyses.sweep import Swept
from rfstudio.data.schema import Task
from rfstudio.present import (
    accuracy,
    boruta,
    case_list,
    clusters,
    diversity,
    effects,
    imputation,
    novelty,
    outliers,
    prototypes,
    proximity_matrix,
    reality,
    settling,
    sweep,
    thresholds,
    tree_files,
    tuning,
)
from rfstudio.present.blocks import Block
from rfstudio.present.cases import cases_of
from rfstudio.present.importance import importance_chart, importance_frame
from rfstudio.present.proximity_map import map_chart, map_frame
from rfstudio.present.tree import tree_chart
from rfstudio.study import catalogue, row_analyses
from rfstudio.study.analysis import Analysis, Result
from rfstudio.study.effects import LISTED_EFFECTS
from rfstudio.study.experiments import BORUTA, REALITY, TUNING, Experiment, filling_by, sweep_of
from rfstudio.study.study import Study


@dataclass(frozen=True, eq=False)
class Topic(Generic[Result]):
    source: Analysis[Result] | Experiment[Result]
    blocks: Callable[[Study, Result], Sequence[Block]]
    files: Mapping[str, Callable[[Study, Result], pd.DataFrame | None]] = field(default_factory=dict)
    also_needs: tuple[Analysis[Any], ...] = ()

    def result_in(self, study: Study) -> Result | None:
        if isinstance(self.source, Analysis):
            return study.result(self.source)
        if self.source == BORUTA and study.keeps_only_confirmed:
            return study.trials[BORUTA].result
        return study.finding(self.source)


def _of_classes(
    describe: Callable[[Accuracy], pd.DataFrame],
) -> Callable[[Study, Accuracy], pd.DataFrame | None]:
    return lambda _, judged: describe(judged) if judged.dataset.n_classes else None


def _errors(_: Study, judged: Accuracy) -> list[Block]:
    return [accuracy.mistakes_chart(judged), accuracy.error_table(judged)]


def _roc_or_residuals(_: Study, judged: Accuracy) -> list[Block]:
    if not judged.dataset.n_classes:
        return [accuracy.residual_chart(judged), accuracy.residual_histogram(judged)]
    rarest = thresholds.rarest_class(judged.dataset)
    return [thresholds.roc_chart(judged, rarest), thresholds.precision_chart(judged, rarest)]


def sweep_topic(swept: Swept, n_folds: int | None) -> Topic[Any]:
    return Topic(
        sweep_of(swept, n_folds),
        lambda study, found: [sweep.sweep_chart(study, found), sweep.diversity_chart(study, found)],
        {f"sweep_{swept.replace('-', '_')}.csv": lambda _, found: sweep.sweep_frame(found)},
    )


def tree_topic(number: int) -> Topic[Any]:
    return Topic(
        catalogue.tree_of(number),
        lambda study, tree: [tree_chart(study.table, tree)],
        {"tree.csv": tree_files.nodes_frame, "tree_rows.csv": tree_files.rows_frame},
    )


ERRORS = Topic(catalogue.ACCURACY, _errors, {"classes.csv": _of_classes(accuracy.classes_frame)})
TEST = Topic(
    catalogue.TEST,
    _errors,
    {
        "test_cases.csv": lambda _, judged: cases_of(judged),
        "test_classes.csv": _of_classes(accuracy.classes_frame),
    },
)
IMPORTANCE = Topic(
    catalogue.IMPORTANCE,
    lambda study, found: [importance_chart(study.grown, found)],
    {"importance.csv": lambda study, found: importance_frame(study.grown, found)},
)
MAP = Topic(
    row_analyses.MAP,
    lambda study, found: [map_chart(study, found)],
    {"map.csv": lambda study, found: map_frame(study, found)},
)
TUNE = Topic(
    TUNING,
    lambda study, found: [tuning.tuning_chart(study, found), tuning.tuning_table(study, found)],
    {"tuning.csv": lambda _, found: tuning.tuning_frame(found)},
)
USUAL: tuple[Topic[Any], ...] = (ERRORS, TEST, IMPORTANCE, MAP)

NOVELTY = Topic(
    row_analyses.NEWCOMERS,
    lambda study, found: [novelty.novelty_table(study, found), novelty.newcomers_chart(study, found)],
    {"novelty.csv": novelty.novelty_frame},
    (row_analyses.NEW_PLACES,),
)


def named_topics(task: Task, filling: Method = Method.MISSFOREST) -> dict[str, Topic[Any]]:
    """By the names that --with takes. One that has no meaning for the task is absent."""
    by_cluster = task is Task.UNSUPERVISED
    named: dict[str, Topic[Any]] = {
        "prototypes": Topic(
            row_analyses.prototypes_for(task),
            lambda study, found: [
                prototypes.profile_chart(study, found),
                prototypes.prototypes_table(study, found),
            ],
            {"prototypes.csv": prototypes.prototypes_frame},
            (catalogue.IMPORTANCE,),
        ),
        "proximity": Topic(
            row_analyses.matrix_of(by_cluster, True),
            lambda study, found: [proximity_matrix.matrix_chart(study, found, by_cluster)],
            {
                "proximity.csv": lambda study, _: proximity_matrix.whole_frame(study),
                "neighbours.csv": lambda study, _: proximity_matrix.neighbours_frame(
                    study, study[row_analyses.NEIGHBOURS]
                ),
            },
            (row_analyses.NEIGHBOURS,),
        ),
        "imputation": Topic(
            filling_by(filling),
            lambda _, found: [imputation.errors_table(found)],
            {
                "imputation.csv": lambda _, found: found.frame,
                "imputation_error.csv": lambda _, found: imputation.errors_frame(found),
            },
        ),
    }
    return _FOR_EVERY_TASK | named | ({"mislabelled": _MISLABELLED} if task is Task.CLASSIFICATION else {})


_MISLABELLED = Topic(
    row_analyses.OTHERS,
    lambda study, _: [case_list.doubtful_table(study)],
    {"mislabelled.csv": lambda study, _: case_list.doubtful_frame(study)},
    (row_analyses.OUTLIERS,),
)
_FOR_EVERY_TASK: dict[str, Topic[Any]] = {
    "outliers": Topic(
        row_analyses.OUTLIERS,
        lambda study, found: [outliers.outlier_chart(study, found)],
        {"outliers.csv": outliers.outliers_frame},
    ),
    "clusters": Topic(
        row_analyses.CLUSTERS,
        lambda study, found: [clusters.clusters_table(study, found)],
        {"clusters.csv": clusters.clusters_frame, "cluster_traits.csv": clusters.traits_frame},
    ),
    "effects": Topic(LISTED_EFFECTS, effects.top_charts, {"effects.csv": effects.effects_frame}),
    "euclidean-map": Topic(
        row_analyses.map_of(Distance.EUCLID),
        lambda study, found: [map_chart(study, found)],
        {"euclidean_map.csv": map_frame},
    ),
    "roc": Topic(
        catalogue.ACCURACY, _roc_or_residuals, {"roc.csv": _of_classes(thresholds.thresholds_frame)}
    ),
    "diversity": Topic(
        catalogue.DIVERSITY,
        lambda study, found: [
            diversity.trees_chart(study.grown, found),
            diversity.diversity_table(study.grown, found),
        ],
        {
            "diversity.csv": lambda _, found: pd.DataFrame([diversity.diversity_figures(found)]),
            "tree_errors.csv": lambda _, found: pd.DataFrame({"error": found.tree_errors}),
        },
    ),
    "convergence": Topic(
        catalogue.SETTLING,
        lambda study, found: [settling.settling_chart(study.grown, found)],
        {"convergence.csv": lambda _, found: settling.settling_frame(found)},
    ),
    "reality-check": Topic(
        REALITY,
        lambda study, found: [reality.reality_chart(study, found)],
        {"reality_check.csv": lambda _, found: reality.reality_frame(found)},
    ),
    "selection": Topic(
        BORUTA,
        lambda study, found: [
            describe(study.trials[BORUTA].setup.schema, found)
            for describe in (boruta.boruta_chart, boruta.boruta_table)
        ],
        {"selection.csv": lambda study, found: boruta.boruta_frame(study.trials[BORUTA].setup.schema, found)},
    ),
}


def frames_of(study: Study, topics: Sequence[Topic[Any]]) -> Iterator[tuple[str, pd.DataFrame]]:
    for topic in topics:
        if (result := topic.result_in(study)) is not None:
            for name, describe in topic.files.items():
                if (frame := describe(study, result)) is not None:
                    yield name, frame


def blocks_of(study: Study, topic: Topic[Any]) -> Sequence[Block]:
    result = topic.result_in(study)
    return () if result is None else topic.blocks(study, result)
