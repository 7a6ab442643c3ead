"""Where the forest goes wrong: the confusion matrix, or predicted against actual."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from rfstudio import words
from rfstudio.analyses.survival.present import groups_chart, groups_table
from rfstudio.forest.accuracy import Accuracy
from rfstudio.kernels.layout import Array
from rfstudio.present.blocks import Frame, Ink, Mark, MatrixChart, PlotChart, ScatterChart, TableBlock
from rfstudio.present.histogram import histogram
from rfstudio.present.rows import describe_row
from rfstudio.present.units import NONE_JUDGED, titled
from rfstudio.tasks.regression import r_squared
from rfstudio.values import quantiles, ratio

_CONFUSION = """{} of one actual class that the trees which never saw them gave to \
one predicted class. The diagonal is right; the rest are mistakes. Shade follows the share of the actual class, \
on a finer scale for mistakes.

Accuracy = sum of the diagonal / sum of all cells.

A tied vote goes to the first of the tied classes."""

_BY_WEIGHT = "Each cell sums the weights, scaled to a mean of 1 and rounded, of the rows"

_PREDICTED = """Each point is a row: its actual value against the mean of the trees that did not see it. \
Perfect predictions would lie on the dashed line. A forest averages, so it pulls extremes towards the middle.

R² = 1 − mean squared error / variance of the actual values."""

_CLASSES = """Judged: the rows of the class that at least one tree did not see. Only these count.

Recall = right / rows that are of the class.
Precision = right / rows that were called the class.

Balanced accuracy is the mean recall, so a rare class counts as much as a common one.
Cohen's kappa = (accuracy − chance) / (1 − chance): 0 for guessing, 1 for no mistake."""

_RESIDUALS = """A residual is actual − predicted, by the trees that did not see the row. They should scatter evenly \
around zero. A funnel means that some values are harder to predict than others; a slope or a bend means that \
the forest is systematically off there."""

_FIGURES = """All figures are from trees that did not see the row. A miss is predicted − actual.

RMSE = √(mean of miss²).
R² = 1 − RMSE² / variance of the actual values."""


def mistakes_chart(accuracy: Accuracy) -> MatrixChart | PlotChart | ScatterChart:
    dataset = accuracy.dataset
    votes = accuracy.votes
    if dataset.task.is_censored:
        return groups_chart(accuracy)
    if dataset.n_classes:
        cells = np.nan_to_num(dataset.target * dataset.n_classes + votes.predicted, nan=-1)
        return MatrixChart(
            title=titled("Confusion matrix" + ", by weight" * (dataset.weights is not None), accuracy),
            sentence=_confusion_sentence(accuracy),
            definition=_CONFUSION.format(
                "Each cell counts the rows" if dataset.weights is None else _BY_WEIGHT
            ),
            x_label=f"Predicted {accuracy.unseen.value}",
            y_label="Actual",
            names=dataset.task.classes,
            counts=np.rint(accuracy.confusion).astype(np.int64),
            rows=_table_rows(accuracy),
            cells=cells[: dataset.n_real],
        )
    misses = np.abs(votes.predicted - dataset.target)[votes.covered]
    sentence = NONE_JUDGED
    if accuracy.weights.any():
        half, most = map(dataset.task.tell_miss, quantiles(misses, accuracy.weights, (0.5, 0.9)))
        sentence = f"Half of the rows are predicted within {half}, and nine in ten within {most}."
        sentence = " ".join([sentence, *dataset.task.miss_notes])
    return ScatterChart(
        title=titled("Predicted against actual", accuracy),
        sentence=sentence,
        definition=_PREDICTED,
        x_label=f"Actual {words.shorten(dataset.task.title, 80)}",
        y_label="Predicted",
        x=dataset.target,
        y=votes.predicted,
        colouring=None,
        describe_point=partial(describe_row, accuracy),
        frame=Frame.DIAGONAL,
        rows=_table_rows(accuracy),
    )


def residual_chart(accuracy: Accuracy) -> ScatterChart:
    predicted = accuracy.votes.predicted
    residuals = accuracy.dataset.target - predicted
    sentence = NONE_JUDGED
    if accuracy.weights.any():
        ordered = np.argsort(predicted)[: accuracy.n_covered]
        ordered = ordered[accuracy.case_weights[ordered] > 0]
        third = max(1, len(ordered) // 3)
        low, high = (
            words.number(quantiles(np.abs(residuals[part]), accuracy.case_weights[part], [0.5])[0], 2)
            for part in (ordered[:third], ordered[-third:])
        )
        sentence = f"A typical miss is {low} among the lowest third of predictions, {high} among the highest."
    return ScatterChart(
        title=titled("Residuals", accuracy),
        sentence=sentence,
        definition=_RESIDUALS,
        x_label=f"Predicted {words.shorten(accuracy.dataset.task.title, 80)}",
        y_label="Actual − predicted",
        x=predicted,
        y=residuals,
        colouring=None,
        describe_point=partial(describe_row, accuracy),
        frame=Frame.FREE,
        rows=_table_rows(accuracy),
        marks=[Mark("Perfect prediction", 0, ink=Ink.MUTED)],
    )


def residual_histogram(accuracy: Accuracy) -> PlotChart:
    residuals = (accuracy.dataset.target - accuracy.votes.predicted)[accuracy.votes.covered]
    sentence = NONE_JUDGED
    if accuracy.weights.any():
        low, high = map(words.number, quantiles(residuals, accuracy.weights, (0.05, 0.95)))
        sentence = f"Nine in ten lie between {low} and {high}."
    bars = histogram("", residuals, "row", 50)
    zero = Mark("No miss", 0, is_vertical=True)
    title = titled("Spread of the residuals", accuracy)
    return PlotChart(title, sentence, _RESIDUALS, "Actual − predicted", "Rows", [bars], [zero])


def error_table(accuracy: Accuracy) -> TableBlock:
    if accuracy.dataset.task.is_censored:
        return groups_table(accuracy)
    dataset = accuracy.dataset
    if not dataset.n_classes:
        return _regression_table(accuracy)
    actual, predicted = accuracy.pairs
    judged, wrong = (
        np.bincount(dataset.task.strata(each), minlength=dataset.n_classes)
        for each in (actual, actual[actual != predicted])
    )
    sentence = NONE_JUDGED
    if accuracy.n_covered:
        kappa = "" if np.isnan(accuracy.kappa) else f", Cohen's kappa {accuracy.kappa:z.2f}"
        sentence = f"Balanced accuracy {words.percent(accuracy.balanced_accuracy)}{kappa}."
        worst = int(np.nanargmin(accuracy.recall))
        if accuracy.recall[worst] < 1:
            sentence += f" Hardest: {words.quoted(dataset.task.classes[worst])}."
    columns = {
        "Class": dataset.task.classes,
        "Rows": dataset.class_sizes,
        "Judged": judged,
        "Wrong": wrong,
        "Recall": accuracy.recall,
        "Precision": accuracy.precision,
    }
    if dataset.weights is not None:
        sentence = f"Counts are of rows, shares by weight. {sentence}"
        shares = dataset.class_weights / dataset.class_weights.sum()
        columns = {"Class": columns["Class"], "Weighted share": shares} | columns
    formats: dict[str, Callable[[float], str]] = dict.fromkeys(
        ("Recall", "Precision", "Weighted share"), words.percent
    )
    formats |= dict.fromkeys(("Rows", "Judged", "Wrong"), "{:,.0f}".format)
    return TableBlock(titled("Each class", accuracy), sentence, _CLASSES, pd.DataFrame(columns), formats)


def classes_frame(accuracy: Accuracy) -> pd.DataFrame | None:
    return (
        error_table(accuracy).frame.rename(columns=lambda name: name.lower().replace(" ", "_"))
        if accuracy.dataset.n_classes
        else None
    )


def _table_rows(accuracy: Accuracy) -> Array | None:
    return None if accuracy.dataset.is_foreign else accuracy.dataset.rows


def _regression_table(accuracy: Accuracy) -> TableBlock:
    (actual, predicted), weights = accuracy.pairs, accuracy.weights
    figures = {
        "RMSE": accuracy.error,
        "RMSE of guessing the mean": accuracy.baseline,
        "R²": r_squared(accuracy),
        "Mean absolute miss": ratio(weights @ abs(predicted - actual), weights.sum()),
        "Mean miss (bias)": ratio(weights @ (predicted - actual), weights.sum()),
    }
    frame = pd.DataFrame({"Measure": list(figures), "Value": list(figures.values())})
    sentence = f"From {accuracy.n_covered:,} of {words.count(accuracy.dataset.n_rows, 'row')}."
    return TableBlock(
        titled("Error in figures", accuracy), sentence, _FIGURES, frame, {"Value": words.number}
    )


def _confusion_sentence(accuracy: Accuracy) -> str:
    if not accuracy.n_covered:
        return NONE_JUDGED
    mistakes = accuracy.confusion - np.diag(accuracy.confusion.diagonal())
    text = f"{mistakes.sum():,} of {words.count(accuracy.n_covered, 'row')} wrong."
    is_weighted = accuracy.dataset.weights is not None
    text = f"By weight, {words.percent(accuracy.error)} are wrong." if is_weighted else text
    if mistakes.any():
        classes = accuracy.dataset.task.classes
        actual, predicted = np.unravel_index(mistakes.argmax(), mistakes.shape)
        taken = " taken for ".join(words.quoted(words.shorten(classes[k], 16)) for k in (actual, predicted))
        text += f" Most often: {taken}{f' ({mistakes.max():,})' * (not is_weighted)}."
    if n_tied := accuracy.n_tied:
        text += f" {words.count(n_tied, 'tied vote')}."
    return text
