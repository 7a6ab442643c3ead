"""Shows the effects of the leading features side by side, on one scale."""

from collections.abc import Sequence

import numpy as np

from rfstudio import words
from rfstudio.analyses.accuracy.judgement import caveat
from rfstudio.analyses.effects.compute import Effect
from rfstudio.analyses.effects.present import (
    N_CHARTED,
    band_of,
    fits_an_axis,
    levels_shown,
    outcome_of,
    why_no_story,
)
from rfstudio.present.blocks import GridChart, Ink, Panel
from rfstudio.present.outcome import CAUTION
from rfstudio.present.values import value_text
from rfstudio.study.study import Study
from rfstudio.tasks.task import Outcome

_MAX_LEVELS = 8
_DEFINITION = f"""Partial dependence: each feature in turn is set to one value in many rows, and the predictions are \
averaged. All panels have the same vertical scale, so a larger effect looks larger. Bands and whiskers show how far \
other rows like these could move it (95%). Of a category, the {_MAX_LEVELS} commonest levels are shown. \
Click a panel for a closer look."""


def effects_grid(study: Study, effects: Sequence[Effect], of_class: int | None = None) -> GridChart:
    """Charts effects, by default on the class that the first moves most."""
    effects = effects[:N_CHARTED]
    outcome = outcome_of(study.grown.answering.dataset, effects[0].mean, of_class)
    panels = [_panel(study, effect, outcome) for effect in effects]
    drawn = np.concatenate([limit for panel in panels for limit in panel.limits])
    low, high = (drawn.min(), drawn.max()) if len(drawn) else (0, 0)
    margin = max(0.04 * (high - low), outcome.slight, 1e-9 * abs(high))
    sentence = why_no_story(study, [each.feature for each in effects[:1]])
    if told := [panel for panel in panels if panel.ink is Ink.MAIN and len(panel.y)]:
        most = max(told, key=lambda panel: np.ptp(panel.y))
        sentence = (
            f"{caveat(study)}Over its usual range, {words.quoted(words.shorten(most.title, 30))} "
            f"moves {outcome.name} most: between {outcome.show(most.y.min())} and {outcome.show(most.y.max())}."
        )
    return GridChart(
        "Effects of the leading features",
        sentence,
        _DEFINITION + CAUTION,
        outcome.axis,
        panels,
        (low - margin, high + margin),
        outcome.show,
    )


def _panel(study: Study, effect: Effect, outcome: Outcome) -> Panel:
    schema = study.grown.dataset.schema
    feature, grid = schema.features[effect.feature], effect.grid
    has_levels = feature.levels is not None or len(grid) <= 2
    shown = (
        np.arange(len(grid))
        if feature.levels is None
        else levels_shown(feature, effect, outcome, _MAX_LEVELS)
    )
    x = (np.arange(len(shown)) + 0.5) / max(len(shown), 1)
    if not has_levels and fits_an_axis(grid):
        x = (grid - grid[0]) / np.ptp(grid)
    mean, low, high = (
        outcome.factor * each[shown, outcome.index] for each in (effect.mean, *band_of(schema.task, effect))
    )
    names = [value_text(study.table, feature, value) for value in grid[shown]]
    ink = Ink.MUTED if why_no_story(study, [effect.feature]) else Ink.MAIN
    return Panel(feature.title, x, mean, (low, high), names, has_levels, ink)
