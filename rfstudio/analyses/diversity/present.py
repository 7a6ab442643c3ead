"""Shows why the forest works: its trees one by one, and how they differ."""

import math

import numpy as np
import pandas as pd

from rfstudio import words
from rfstudio.analyses.diversity.compute import Diversity
from rfstudio.data.dataset import Dataset
from rfstudio.forest.fit import Fit
from rfstudio.present.blocks import Ink, Mark, PlotChart, TableBlock
from rfstudio.present.histogram import histogram
from rfstudio.present.units import NONE_JUDGED, ErrorUnit

COLUMNS = "tree_error,disagreement,strength,correlation,bound,oob_share,expected_oob_share"
METHOD = "The strength and correlation of the trees were estimated from their votes (Breiman 2001)."

_TREES = """Each tree is scored alone, on the rows that it did not see. The forest beats its trees as far as \
they make different mistakes, which then cancel in the vote."""

OF_CLASSES = """A row's margin is its share of votes for the true class minus the best other share.

Strength s = the mean margin.
Correlation ρ = variance of the margins / (mean over trees of the standard deviation of a tree's own margins)².
Breiman's bound = ρ (1 − s²) / s². The error of a large forest lies below it, often far below.

Disagreement: how often two trees differ on a row that neither saw."""

OF_NUMBERS = """Correlation ρ = the mean product of two trees' misses on a row that neither saw / (mean RMSE of \
a tree)².
Breiman's bound = √(ρ × mean squared error of a tree). It holds for endlessly many trees, and is nearly exact.

Disagreement: the root mean square difference between two trees on a row that neither saw."""

_SHARE = """

A bootstrap of n rows misses a row with probability (1 − 1/n)ⁿ, which nears 1/e = 36.8%."""
_SCALED = """

The error of a tree and the bound are RMSEs, divided by that of always guessing the mean."""


def trees_chart(fit: Fit, diversity: Diversity) -> PlotChart:
    unit = ErrorUnit.of(fit.dataset.schema, fit.settings)
    errors = diversity.tree_errors
    sentence = NONE_JUDGED
    if len(errors):
        tree = f"Among the {len(errors):,} trees of all folds, a tree" if fit.is_cross_validated else "A tree"
        own, forest = unit.show(diversity.tree_error), unit.show(fit.oob_error)
        sentence = f"{tree}'s error is {own} on average; the forest's is {forest}."
    marks = [
        Mark("Forest", unit.factor * fit.oob_error, True),
        Mark("Mean tree", unit.factor * diversity.tree_error, True, Ink.SECOND),
    ]
    bars = histogram("Single trees", unit.factor * errors, "tree")
    return PlotChart("The trees and the forest", sentence, _TREES, unit.axis, "Trees", [bars], marks)


def diversity_table(fit: Fit, diversity: Diversity) -> TableBlock:
    unit = ErrorUnit.of(fit.dataset.schema, fit.settings)
    has_classes = fit.dataset.n_classes > 0
    bound = "over 100%" if has_classes and diversity.bound > 1 else unit.show(diversity.bound)
    figures = {
        f"{unit.name} of the forest": unit.show(fit.oob_error),
        f"{unit.name} of a tree": unit.show(diversity.tree_error),
        "Disagreement of two trees": unit.show(diversity.disagreement),
        **({"Strength": words.number(diversity.strength)} if has_classes else {}),
        "Correlation": words.number(diversity.correlation),
        "Breiman's bound": bound,
        "Rows out of bag, observed": words.percent(diversity.oob_share),
        "Rows out of bag, by theory": words.percent(diversity.expected_oob_share),
    }
    sentence = "A forest needs two trees that miss the same row to compare them."
    if not math.isnan(diversity.disagreement):
        how = "on {} of rows" if has_classes else "by about {}"
        sentence = f"Two trees differ {how.format(unit.show(diversity.disagreement))}."
    frame = pd.DataFrame({"Measure": list(figures), "Value": list(figures.values())})
    definition = (OF_CLASSES if has_classes else OF_NUMBERS) + _SHARE
    return TableBlock("Strength and diversity", sentence, definition, frame)


def figures_of(diversity: Diversity) -> dict[str, float]:
    return {name: getattr(diversity, name) for name in COLUMNS.split(",")}


def unitless_lines(dataset: Dataset, figures: pd.DataFrame) -> tuple[dict[str, pd.Series], str]:
    """Returns three of the figures of several forests on one scale, and their definition."""
    correlation, bound = figures["correlation"], figures["bound"]
    if dataset.n_classes:
        lines = {"Strength": figures["strength"], "Correlation": correlation}
        return lines | {"Breiman's bound": bound.where(bound < 1)}, OF_CLASSES
    scale = float(np.std(dataset.target)) or np.nan
    lines = {"Error of a tree (guessing = 1)": figures["tree_error"] / scale, "Correlation": correlation}
    return lines | {"Breiman's bound (guessing = 1)": bound / scale}, OF_NUMBERS + _SCALED
