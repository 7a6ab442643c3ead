"""Declares what the forest makes of new rows, on which their predictions and their report both build."""

from dataclasses import dataclass

from rfstudio.analyses.declaration import Analysis
from rfstudio.analyses.novelty.compute import Novelty, NoveltyModel, fit_novelty_model, score_novelty
from rfstudio.progress import Progress
from rfstudio.study.study import Study
from rfstudio.tasks.votes import Votes


@dataclass(frozen=True, eq=False)
class NewRowScores:
    votes: Votes
    novelty: Novelty


def _score(study: Study, progress: Progress, n_threads: int | None) -> NewRowScores | None:
    if not study.new_rows or (values := study.new_rows.values) is None:
        return None
    progress.begin("Predicting the new rows")
    votes = study.grown.answering.forest.predict(values, n_threads, progress)
    return NewRowScores(votes, score_novelty(study[NOVELTY_MODEL], values, progress, n_threads))


def _learn(study: Study, progress: Progress, n_threads: int | None) -> NoveltyModel:
    return fit_novelty_model(
        study.grown.dataset, study.settings, progress, n_threads, study.grown, study.design.time
    )


NOVELTY_MODEL = Analysis("novelty", _learn, stored=NoveltyModel)
NEW_ROW_SCORES = Analysis(
    "new-row-scores", _score, needs=(NOVELTY_MODEL,), inputs=("new_file",), is_remembered=False
)
