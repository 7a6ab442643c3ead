"""The result in a few words, and the account of rows and columns."""

import math
from dataclasses import dataclass

from rfstudio import words
from rfstudio.analyses.accuracy import Accuracy, measure_accuracy
from rfstudio.data.dataset import Dataset
from rfstudio.forest.fit import Fit
from rfstudio.study.study import Study

_FEW_TREES = 50


@dataclass(frozen=True)
class Verdict:
    headline: str
    detail: str


def verdict(fit: Fit) -> Verdict:
    accuracy, dataset = measure_accuracy(fit), fit.dataset
    if not accuracy.n_covered:
        return Verdict("The error cannot be judged yet.", "No row was left out of any tree. Grow more trees.")
    low, high = accuracy.interval
    if dataset.n_classes:
        headline = (
            f"Right on {words.percent(1 - accuracy.error)} of rows the trees never saw "
            f"(95% interval {words.percent(1 - high)} to {words.percent(1 - low)})."
        )
        details = [
            f"Always guessing {words.quoted(_commonest(dataset))} is right on {words.percent(1 - accuracy.baseline)}."
        ]
    else:
        interval = "" if math.isnan(low) else f"; 95% interval {words.number(low)} to {words.number(high)}"
        headline = (
            f"Off by about {words.number(accuracy.error)} on rows the trees never saw (RMSE{interval})."
        )
        details = [
            f"Always guessing the mean is off by {words.number(accuracy.baseline)}.",
            _explained(fit, accuracy),
        ]
    if not accuracy.beats_guessing:
        details.append("The forest is not clearly better than that guess.")
    if fit.n_trees < _FEW_TREES:
        details.append("More trees would give a steadier result.")
    if n_unjudged := dataset.n_rows - accuracy.n_covered:
        details.append(f"{words.count(n_unjudged, 'row')} not judged: every tree drew them.")
    return Verdict(headline, " ".join(details))


def account(study: Study) -> str:
    """One line that accounts for every row and column."""
    n_rows, n_columns = study.table.frame.shape
    if not study.plan or not study.dataset:
        return f"{words.count(n_rows, 'row')}, {words.count(n_columns, 'column')}"
    text = f"{study.dataset.n_rows:,} of {words.count(n_rows, 'row')}"
    if n_unlabelled := n_rows - study.dataset.n_rows:
        text += f" ({n_unlabelled:,} without a target)"
    text += f"; {words.count(n_columns, 'column')}: the target, {words.count(study.dataset.n_features, 'feature')}"
    return text + (f", {len(left_out):,} left out" if (left_out := study.plan.roles.left_out) else "")


def _commonest(dataset: Dataset) -> str:
    return dataset.schema.classes[int(dataset.class_sizes.argmax())]


def _explained(fit: Fit, accuracy: Accuracy) -> str:
    if math.isnan(accuracy.r_squared):
        return "R² is unavailable, because the target does not vary."
    share = words.percent(accuracy.r_squared) if accuracy.r_squared > 0 else "none"
    target = words.quoted(fit.dataset.schema.target)
    return f"The forest explains {share} of the variation in {target} (R² = {accuracy.r_squared:.3f})."
