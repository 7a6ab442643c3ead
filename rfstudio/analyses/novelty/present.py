"""How unfamiliar the rows of a second table are, and why."""

import numpy as np
import pandas as pd

from rfstudio import words
from rfstudio.analyses.novelty.compute import UNUSUAL_P_VALUE
from rfstudio.analyses.novelty.scores import NEW_ROW_SCORES, NewRowScores
from rfstudio.analyses.proximity_map.declaration import MAP
from rfstudio.analyses.proximity_map.present import axis_titles
from rfstudio.analyses.unfolded_map.compute import UnfoldedMap
from rfstudio.analyses.unfolded_map.present import AXES, ISLANDS
from rfstudio.kernels.layout import Array
from rfstudio.present.blocks import Frame, Groups, Ink, ScatterChart, TableBlock
from rfstudio.present.values import value_text
from rfstudio.study.study import Study

METHOD = "The novelty of new rows was scored by a forest that tells real from synthetic rows."

_DEFINITION = f"""A second forest learns to tell the training rows from rows in which the columns are unrelated. A new \
row's score is its share of votes for the latter.

p = (1 + training rows that score at least as high) / (1 + training rows)

A row is unfamiliar if p is {UNUSUAL_P_VALUE} or less, as it is for about {UNUSUAL_P_VALUE:.0%} of ordinary rows; \
or if it has a value well outside the training range, or a level that training never saw. \
Trust its prediction less."""

_PLACES = """Each new row is placed by the leaves that it shares with the training rows; the map itself does not move.

Trees treat a value beyond their range like the nearest one within it, so an unfamiliar row can land among \
familiar ones."""


def novelty_reasons(study: Study, found: NewRowScores) -> Array:
    """Returns why each new row is unfamiliar, or None for a familiar one."""
    assert study.new_rows and study.new_rows.values is not None and study.new_rows.features is not None
    novelty, values, features = found.novelty, study.new_rows.values, study.grown.dataset.schema.features
    reasons = np.full(len(values), None, object)
    for row in np.flatnonzero(novelty.is_novel):
        parts = ["no value for any feature"] if np.isnan(values[row]).all() else []
        if (index := novelty.out_of_range[row]) >= 0:
            title, value = features[index].title, value_text(study.table, features[index], values[row, index])
            parts.append(f"out of range: {title} is {value}{_more(novelty.n_out_of_range[row])}")
        if (index := novelty.unseen_level[row]) >= 0:
            level = words.quoted(study.new_rows.features.iat[row, index])
            parts.append(f"unseen level: {features[index].title} is {level}{_more(novelty.n_unseen[row])}")
        if novelty.is_unusual[row] and not parts:
            odd = [features[index].title for index in novelty.odd_features[row] if index >= 0]
            named = f": {words.listing(odd)}" + " with the rest" * (len(odd) == 1)
            parts.append("unusual combination" + named * bool(odd))
        reasons[row] = "; ".join(parts)
    return reasons


def novelty_table(study: Study, places: Array) -> TableBlock:
    frame = novelty_frame(study, places).sort_values(["novel", "score"], ascending=False, kind="stable")
    by_chance = f"by chance, about {UNUSUAL_P_VALUE * len(frame):,.0f}"
    sentence = f"{frame['novel'].sum():,} of {words.count(len(frame), 'row')} unfamiliar; {by_chance}."
    titles = {"row": "Row", "score": "Score", "p_value": "p", "reason": "Unfamiliar because"}
    frame = frame[list(titles)].rename(columns=titles)
    formats = {"Score": "{:.2f}".format, "p": "{:.3f}".format}
    return TableBlock("Novelty", sentence, _DEFINITION, frame, formats, fills=3)


def new_rows_chart(study: Study, places: Array, unfolded: UnfoldedMap | None = None) -> ScatterChart:
    """Shows the new rows at their `places` on the plain map, or on an `unfolded` one."""
    layout, found = unfolded or study[MAP], study[NEW_ROW_SCORES]
    reasons = novelty_reasons(study, found)
    n_old, rows, numbers = (
        study.grown.dataset.n_real,
        study.grown.dataset.rows,
        study.grown.dataset.row_numbers,
    )
    x, y = np.concatenate([layout.coordinates, places])[:, :2].T
    codes = np.r_[np.zeros(n_old, int), 1 + found.novelty.is_novel]

    def describe(index: int) -> str:
        if index < n_old:
            return f"Training row {numbers[index]:,}"
        return f"New row {index - n_old + 1:,}\n{words.shorten(reasons[index - n_old] or 'familiar', 200)}"

    groups = Groups(("Training", "New", "New and unfamiliar"), codes, inks=(Ink.MUTED, Ink.MAIN, Ink.ALERT))
    return ScatterChart(
        "New rows on the map",
        f"{words.count(len(reasons), 'new row')} among the training rows." + ISLANDS * bool(unfolded),
        _PLACES,
        *(AXES if unfolded else axis_titles(study[MAP], (0, 1))),
        x=x,
        y=y,
        colouring=groups,
        describe_point=describe,
        frame=Frame.FREE if unfolded else Frame.MAP,
        rows=np.r_[rows, np.full(len(reasons), -1)],
        x_ticks=() if unfolded else None,
        y_ticks=() if unfolded else None,
    )


def novelty_frame(study: Study, places: Array) -> pd.DataFrame:
    found = study[NEW_ROW_SCORES]
    columns = {
        "row": np.arange(len(places)) + 1,
        "score": found.novelty.scores,
        "p_value": found.novelty.p_values,
        "novel": found.novelty.is_novel,
        "reason": novelty_reasons(study, found),
        "x": places[:, 0],
        "y": places[:, 1],
    }
    return pd.DataFrame(columns)


def _more(count: int) -> str:
    return f" (and {count - 1:,} more)" if count > 1 else ""
