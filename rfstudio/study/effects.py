"""The analyses of how features move the prediction. Features go by name, which a saved project can keep."""

from typing import TYPE_CHECKING

import numpy as np

from rfstudio.analyses.effects import Effect, PairEffect, measure_effect, measure_pair
from rfstudio.progress import Progress
from rfstudio.study.analysis import Analysis
from rfstudio.study.catalogue import IMPORTANCE

if TYPE_CHECKING:
    from rfstudio.study.study import Study

N_TOP, N_LISTED = 12, 50


def effect_of(feature_name: str) -> Analysis[Effect]:
    def measure(study: "Study", progress: Progress, n_threads: int | None) -> Effect | None:
        names = study.grown.dataset.schema.feature_names
        if feature_name not in names:
            return None
        return measure_effect(study.grown, names.index(feature_name), progress, n_threads)

    return Analysis("effect", measure, feature_name)


def pair_of(first: str, second: str) -> Analysis[PairEffect]:
    def measure(study: "Study", progress: Progress, n_threads: int | None) -> PairEffect | None:
        names = study.grown.dataset.schema.feature_names
        if first == second or first not in names or second not in names:
            return None
        return measure_pair(study.grown, names.index(first), names.index(second), progress, n_threads)

    return Analysis("pair-effect", measure, (first, second))


def _of_ranks(study: "Study", ranks: slice, progress: Progress, n_threads: int | None) -> tuple[Effect, ...]:
    features, text = (
        np.argsort(-study[IMPORTANCE].mda.mean, kind="stable")[ranks].tolist(),
        "Measuring effects",
    )
    progress.begin(text)
    return tuple(
        measure_effect(
            study.grown,
            feature,
            progress.part(text, done / len(features), (done + 1) / len(features)),
            n_threads,
        )
        for done, feature in enumerate(features)
    )


TOP_EFFECTS: Analysis[tuple[Effect, ...]] = Analysis(
    "top-effects", lambda study, *rest: _of_ranks(study, slice(N_TOP), *rest), needs=(IMPORTANCE,)
)
LISTED_EFFECTS: Analysis[tuple[Effect, ...]] = Analysis(
    "listed-effects",
    lambda study, *rest: study[TOP_EFFECTS] + _of_ranks(study, slice(N_TOP, N_LISTED), *rest),
    needs=(TOP_EFFECTS,),
)
