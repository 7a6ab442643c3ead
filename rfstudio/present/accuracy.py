"""Where the forest goes wrong: the confusion matrix, or predicted against actual."""

from functools import partial

import numpy as np
import pandas as pd

from rfstudio import words
from rfstudio.analyses.accuracy import Accuracy, measure_accuracy
from rfstudio.forest.fit import Fit
from rfstudio.forest.oob import ratio
from rfstudio.present.blocks import MatrixChart, ScatterChart, TableBlock
from rfstudio.present.cases import describe_row

_CONFUSION = """Each cell counts the rows of one actual class that the out-of-bag vote gave to one predicted \
class. The diagonal is right; the rest are mistakes. Shade follows the share of the actual class, \
on a finer scale for mistakes.

Accuracy = sum of the diagonal / sum of all cells.

A tied vote goes to the first of the tied classes."""

_PREDICTED = """Each point is a row: its actual value against the mean of the trees that did not see it. \
Perfect predictions would lie on the dashed line. A forest averages, so it pulls extremes towards the middle.

R² = 1 − mean squared error / variance of the actual values."""

_CLASSES = """Judged: the rows of the class that at least one tree did not see. Only these count.

Error = wrong / judged."""

_QUANTITY = """All figures are out of bag. A miss is predicted − actual.

RMSE = √(mean of miss²).
R² = 1 − RMSE² / variance of the actual values."""


def mistakes_chart(fit: Fit) -> MatrixChart | ScatterChart:
    accuracy, dataset = measure_accuracy(fit), fit.dataset
    if dataset.n_classes:
        return MatrixChart(
            title="Confusion matrix",
            sentence=_confusion_sentence(accuracy, dataset.schema.classes),
            definition=_CONFUSION,
            x_label="Predicted out of bag",
            y_label="Actual",
            names=dataset.schema.classes,
            counts=accuracy.confusion,
        )
    misses = np.abs(fit.oob.predicted - dataset.target)[fit.oob.covered]
    return ScatterChart(
        title="Predicted against actual",
        sentence=(
            f"Half of the rows are predicted within {words.number(np.median(misses))}, "
            f"and nine in ten within {words.number(np.quantile(misses, 0.9))}."
            if len(misses)
            else "No row has been out of bag yet."
        ),
        definition=_PREDICTED,
        x_label=f"Actual {words.shorten(dataset.schema.target, 40)}",
        y_label="Predicted",
        x=dataset.target,
        y=fit.oob.predicted,
        colouring=None,
        describe_point=partial(describe_row, fit.dataset, fit.oob),
        is_map=False,
    )


def error_table(fit: Fit) -> TableBlock:
    accuracy, dataset = measure_accuracy(fit), fit.dataset
    if not dataset.n_classes:
        return _regression_table(fit, accuracy)
    judged = accuracy.confusion.sum(axis=1)
    wrong = judged - accuracy.confusion.diagonal()
    error = ratio(wrong, judged)
    sentence = "No class has a mistake." if accuracy.n_covered else "No row has been out of bag yet."
    if wrong.any():
        worst = int(np.nanargmax(error))
        sentence = (
            f"Hardest: {words.quoted(dataset.schema.classes[worst])}, {words.percent(error[worst])} wrong."
        )
    columns = {"Class": dataset.schema.classes, "Rows": dataset.class_sizes, "Judged": judged, "Wrong": wrong}
    frame = pd.DataFrame(columns | {"Error": error})
    return TableBlock("Error by class", sentence, _CLASSES, frame, {"Error": words.percent})


def _regression_table(fit: Fit, accuracy: Accuracy) -> TableBlock:
    misses = pd.Series(fit.oob.predicted - fit.dataset.target)
    figures = {
        "RMSE": accuracy.error,
        "RMSE of guessing the mean": accuracy.baseline,
        "R²": accuracy.r_squared,
        "Mean absolute miss": misses.abs().mean(),
        "Mean miss (bias)": misses.mean(),
    }
    frame = pd.DataFrame({"Measure": list(figures), "Value": list(figures.values())})
    sentence = f"From {accuracy.n_covered:,} of {words.count(fit.dataset.n_rows, 'row')}."
    return TableBlock("Error in figures", sentence, _QUANTITY, frame, {"Value": words.number})


def _confusion_sentence(accuracy: Accuracy, classes: tuple[str, ...]) -> str:
    mistakes = accuracy.confusion - np.diag(accuracy.confusion.diagonal())
    text = f"{mistakes.sum():,} of {words.count(accuracy.n_covered, 'row')} wrong."
    if mistakes.any():
        actual, predicted = np.unravel_index(mistakes.argmax(), mistakes.shape)
        taken = " taken for ".join(words.quoted(words.shorten(classes[k], 16)) for k in (actual, predicted))
        text += f" Most often: {taken} ({mistakes.max():,})."
    return text + (f" {words.count(accuracy.n_tied, 'tied vote')}." if accuracy.n_tied else "")
