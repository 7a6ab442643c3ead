"""The out-of-bag error as trees grow."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from rfstudio import words
from rfstudio.data.dataset import Dataset
from rfstudio.forest.oob import OobCurve, baseline_error
from rfstudio.kernels.layout import Rules
from rfstudio.present.blocks import CurveChart, Line
from rfstudio.study.study import Run, Study

_DEFINITION = """Each tree learns from a random sample of the rows and never sees about 37% of them: they are \
out of bag (OOB). Each row is predicted only by the trees that did not see it, so the error estimates how the \
forest does on new rows like these.

Classes: error = rows predicted wrongly / rows with an OOB vote.
Numbers: RMSE = √(mean of (predicted − actual)²).

The band is a 95% interval for having only this many rows."""


def curve_chart(study: Study, curve: OobCurve, by_class: bool = False) -> CurveChart:
    """`curve` is that of the Study's fit, or of the forest that is still growing."""
    dataset, rules = study.dataset, study.rules
    assert dataset and rules
    unit = 1 if curve.is_regression else 100
    show: Callable[[float], str] = words.number if curve.is_regression else lambda x: words.percent(x / 100)
    classes = zip(dataset.schema.classes, curve.class_error.T, strict=False) if by_class else ()
    return CurveChart(
        title="Error as trees grow",
        sentence=_sentence(unit * curve.error, show),
        definition=_DEFINITION,
        y_label="OOB RMSE" if curve.is_regression else "OOB error (%)",
        n_trees=study.settings.n_trees,
        line=Line(f"p = {rules.features_per_node}", unit * curve.error),
        band=(unit * curve.interval[0], unit * curve.interval[1]),
        baseline=unit * baseline_error(dataset),
        baseline_label="Guessing",
        earlier=[Line(_label(run, dataset, rules), unit * run.curve.error) for run in study.earlier_runs],
        classes=[Line(name, unit * errors) for name, errors in classes],
        format_value=show,
    )


def curve_frame(dataset: Dataset, curve: OobCurve) -> pd.DataFrame:
    low, high = curve.interval
    columns = {"trees": np.arange(1, len(curve) + 1), "oob_error": curve.error, "lower": low, "upper": high}
    by_class = zip(dataset.schema.classes, curve.class_error.T, strict=False)
    return pd.DataFrame(columns | {f"oob_error:{name}": errors for name, errors in by_class})


def _sentence(errors: np.ndarray, show: Callable[[float], str]) -> str:
    if np.isnan(errors[-1]):
        return "No row has been out of bag yet."
    text = f"Out-of-bag (OOB) error {show(errors[-1])} at {words.count(len(errors), 'tree')}"
    late = errors[len(errors) // 2 :]
    if len(errors) < 10 or np.isnan(late).any():
        return text + "."
    lowest, highest = show(late.min()), show(late.max())
    course = "unchanged" if lowest == highest else f"{lowest} to {highest}"
    return f"{text}; {course} since tree {len(errors) // 2 + 1:,}."


def _label(run: Run, dataset: Dataset, rules: Rules) -> str:
    parts = [f"p = {run.rules.features_per_node}"]
    if run.rules.seed != rules.seed:
        parts.append(f"seed {run.rules.seed}")
    then, now = set(run.schema.feature_names), set(dataset.schema.feature_names)
    if len(then ^ now) == 1:
        parts.append(f"{'with' if then > now else 'without'} {(then ^ now).pop()}")
    elif then != now:
        parts.append(words.count(len(then), "feature"))
    return ", ".join(parts)
