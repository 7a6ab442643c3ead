"""The proximity map as a scatter chart."""

from enum import Enum
from functools import partial

import numpy as np
import pandas as pd

from rfstudio import words
from rfstudio.analyses.accuracy import measure_accuracy
from rfstudio.analyses.proximity_map import Distance, ProximityMap
from rfstudio.data.table import Kind, Table, as_levels, as_numbers
from rfstudio.forest.fit import Fit
from rfstudio.kernels.layout import Array
from rfstudio.present.blocks import Groups, Scale, ScatterChart
from rfstudio.present.cases import describe_row

_ROWS_COMPARED = 600
_CLASSES_THAT_FIT = 6

_DEFINITION = f"""Two rows are close when the trees often put them in the same leaf. The map places the rows so \
that these distances are kept as well as flat axes allow (classical scaling). The axes have no unit.

Distance = √(1 − proximity).

Out of bag: a tree counts for a row only if it did not learn from it, so noise looks like noise.
All trees: the textbook form. It separates the classes even when they are pure noise.

The share on an axis is that of all the variation between rows. Neighbours are compared among at most \
{_ROWS_COMPARED} rows."""


class Colour(Enum):
    """Colourings other than by a named column."""

    TARGET = "Actual"
    PREDICTION = "Predicted"
    ERROR = "Error"


def map_chart(
    table: Table,
    fit: Fit,
    layout: ProximityMap,
    axes: tuple[int, int] = (0, 1),
    colour: Colour | str = Colour.TARGET,
) -> ScatterChart:
    points = layout.coordinates[:, axes]
    x_label, y_label = (f"Axis {axis + 1} ({words.percent(layout.axis_shares[axis])})" for axis in axes)
    return ScatterChart(
        title="Map of the rows"
        if layout.distance is Distance.OUT_OF_BAG
        else "Map of the rows, from all trees (optimistic)",
        sentence=_sentence(fit, points),
        definition=_DEFINITION,
        x_label=x_label,
        y_label=y_label,
        x=points[:, 0],
        y=points[:, 1],
        colouring=_by_outcome(fit, colour) if isinstance(colour, Colour) else _by_column(table, fit, colour),
        describe_point=partial(describe_row, measure_accuracy(fit)),
        is_map=True,
    )


def map_frame(fit: Fit, layout: ProximityMap) -> pd.DataFrame:
    frame = pd.DataFrame(layout.coordinates, columns=["x", "y", "axis_3", "axis_4"])
    frame.insert(0, "row", fit.dataset.rows + 1)
    return frame


def _by_outcome(fit: Fit, colour: Colour) -> Groups | Scale:
    dataset, predicted = fit.dataset, fit.oob.predicted
    values = dataset.target if colour is Colour.TARGET else predicted
    if not dataset.n_classes:
        if colour is Colour.ERROR:
            return Scale("Absolute error", np.abs(predicted - dataset.target), words.number)
        return Scale(dataset.schema.target if colour is Colour.TARGET else "Predicted", values, words.number)
    if colour is Colour.ERROR:
        return Groups(("Right", "Wrong"), np.where(fit.oob.covered, predicted != dataset.target, -1), True)
    return Groups(dataset.schema.classes, np.nan_to_num(values, nan=-1).astype(np.int64))


def _by_column(table: Table, fit: Fit, name: str) -> Groups | Scale:
    series, kind = table.frame[name].iloc[fit.dataset.rows], table.columns[name].kind
    if kind in (Kind.CATEGORY, Kind.TEXT):
        codes, levels = as_levels(series)
        return Groups(levels, codes)
    if kind is Kind.NUMBER:
        return Scale(name, as_numbers(series), words.exact if table.columns[name].is_whole else words.number)
    if series.dtype.kind == "m":
        return Scale(name, as_numbers(series), lambda days: f"{24 * days:.1f} h")
    return Scale(name, as_numbers(series), lambda days: str(np.datetime64(int(days), "D")))


def _sentence(fit: Fit, points: Array) -> str:
    placed = np.flatnonzero(~np.isnan(points[:, 0]))
    n_absent = len(points) - len(placed)
    absent = f" Not shown: {words.count(n_absent, 'row')} never out of bag." if n_absent else ""
    if not fit.has_splits:
        return "No tree made a split, so any pattern here is chance." + absent
    if not points[placed].any():
        return "The trees do not tell the rows apart along these axes." + absent
    sample = np.random.default_rng(0).permutation(placed)[:_ROWS_COMPARED]
    x, y, target = points[sample, 0], points[sample, 1], fit.dataset.target[sample]
    distance = (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2
    np.fill_diagonal(distance, np.inf)
    difference = np.abs(target[:, None] - target)
    if fit.dataset.n_classes:
        difference = difference > 0
    near = difference[np.arange(len(sample)), distance.argmin(axis=1)].mean()
    chance = difference.sum() / (len(sample) * (len(sample) - 1))
    if fit.dataset.n_classes:
        text = f"About {1 - near:.0%} of neighbours here share a class; by chance, {1 - chance:.0%}."
        crowded = f"Two axes can part only a few of {fit.dataset.n_classes} classes. "
        return (crowded if fit.dataset.n_classes > _CLASSES_THAT_FIT else "") + text + absent
    text = (
        f"Neighbours here differ by about {words.number(near, 2)}; any two rows by {words.number(chance, 2)}."
    )
    return text + absent
