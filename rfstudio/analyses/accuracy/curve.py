"""The out-of-bag error as trees grow."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from rfstudio import words
from rfstudio.analyses.accuracy.declaration import TEST
from rfstudio.forest.oob import OobCurve
from rfstudio.forest.presets import Preset, method_of
from rfstudio.forest.training import AUTOMATIC_SIZES
from rfstudio.kernels.layout import Array
from rfstudio.present.blocks import CurveChart, Line
from rfstudio.present.settings import data_changes, differences
from rfstudio.present.units import NONE_JUDGED, ErrorUnit
from rfstudio.study.history import Run
from rfstudio.study.study import Study

_DEFINITION = """Each tree learns from a random sample of the rows and never sees the others, by default about 37%: \
they are out of bag (OOB). Each row is predicted only by the trees that did not see it, so the error estimates how \
the forest does on new rows like these.

Classes: error = rows predicted wrongly / rows with an OOB vote.
Numbers: RMSE = √(mean of (predicted − actual)²).
Survival: 1 − C = the share of comparable pairs in which the row with the earlier event got the lower risk.

The band is a 95% interval for having only this many rows."""

_BY_FOLDS = """These trees see every row, so none is out of bag. Instead the rows are divided into folds, and each \
fold is predicted by a forest like this one, grown on the others: cross-validation (CV).

Classes: error = rows predicted wrongly / rows.
Numbers: RMSE = √(mean of (predicted − actual)²).
Survival: 1 − C = the share of comparable pairs in which the row with the earlier event got the lower risk.

The band is a 95% interval for having only this many rows."""


def curve_chart(
    study: Study, curve: OobCurve, by_class: bool = False, runs: Sequence[Run] | None = None
) -> CurveChart:
    """`curve` is that of the Study's fit, or of the forest that is still growing."""
    dataset = study.dataset
    known = study.known_settings
    setup = study.setup
    test = study.result(TEST)
    assert dataset and known and setup
    unit = ErrorUnit.of(dataset.schema, known)
    classes = zip(dataset.task.classes, curve.class_error.T, strict=False) if by_class else ()

    present = study.present_run
    method = method_of(known, dataset)
    earlier = [run for run in (study.earlier_runs if runs is None else runs) if run is not present]

    # A move of p alone can turn a random forest into bagging, and is still told by p.
    compares_methods = any(
        run.method and run.method is not method and differences(run.setup, run.settings, setup, known)
        for run in earlier
    )

    def line_of(run: Run) -> Line:
        p = run.settings.features_per_node
        parts = [f"p = {p}", *differences(run.setup, run.settings, setup, known)]
        if run.method and run.method is not method and compares_methods:
            parts = [_method_label(run.method, p), *data_changes(run.setup, setup)]
        return Line(", ".join(parts) if runs is None else f"Run {run.number}", unit.factor * run.curve.error)

    label = f"p = {known.features_per_node}"
    if present and runs is not None:
        label = f"Run {present.number}"
    elif method and compares_methods:
        label = _method_label(method, known.features_per_node)
    n_trees = max(len(curve), known.n_trees if study.fit or not known.auto_trees else AUTOMATIC_SIZES[0])
    if n_trees == 1:  # a single tree is there to be compared with forests
        n_trees = max([1, *(len(run.curve) for run in earlier)])
    name = "Cross-validated (CV) error" if known.n_folds else "Out-of-bag (OOB) error"
    flattery = " The verdict is stricter." * bool(study.design.time or study.repeated_pick)
    return CurveChart(
        title="Error as trees grow",
        sentence=_sentence(name, unit.factor * curve.error, unit.show_scaled) + flattery,
        definition=_BY_FOLDS if known.n_folds else _DEFINITION,
        y_label=unit.shared_axis if test else unit.axis,
        n_trees=n_trees,
        line=Line(f"{unit.source}, {label}" if test else label, unit.factor * curve.error),
        band=(unit.factor * curve.interval[0], unit.factor * curve.interval[1]),
        baseline=unit.factor * dataset.baseline,
        baseline_label="Guessing",
        earlier=[line_of(run) for run in earlier],
        classes=[Line(name, unit.factor * errors) for name, errors in classes],
        format_value=unit.show_scaled,
        test=Line("Test", unit.factor * test.curve.error) if test else None,
    )


def curve_frame(study: Study) -> pd.DataFrame:
    assert study.fit
    curve = study.fit.curve
    low, high = study.fit.curve.interval
    name = "cv_error" if study.fit.is_cross_validated else "oob_error"
    columns = {"trees": np.arange(1, len(curve) + 1), "oob_error": np.full(len(curve), np.nan)}
    columns |= {name: curve.error, "lower": low, "upper": high}
    if test := study.result(TEST):
        columns["test_error"] = test.curve.error
    by_class = zip(study.fit.dataset.task.classes, curve.class_error.T, strict=False)
    return pd.DataFrame(columns | {f"{name}:{label}": errors for label, errors in by_class})


def _method_label(method: Preset, p: object) -> str:
    return f"{method.name}, p = {p}" if method.features_per_node is None else method.name


def _sentence(name: str, errors: Array, show: Callable[[float], str]) -> str:
    if np.isnan(errors[-1]):
        return NONE_JUDGED
    text = f"{name} {show(errors[-1])} at {words.count(len(errors), 'tree')}"
    late = errors[len(errors) // 2 :]
    if len(errors) < 10 or np.isnan(late).any():
        return text + "."
    low, high = late.min(), late.max()
    ends = show(low), show(high)
    first = len(errors) // 2
    # The second half sets the range, but the curve may have entered it long before.
    while first and (low <= errors[first - 1] <= high or show(errors[first - 1]) in ends):
        first -= 1
    course = "unchanged" if ends[0] == ends[1] else f"{ends[0]} to {ends[1]}"
    return f"{text}; {course} since tree {first + 1:,}."
