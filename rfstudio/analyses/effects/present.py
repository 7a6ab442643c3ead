"""Shows how one feature moves the prediction: a line over its values, or a dot for each level."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from rfstudio import words
from rfstudio.analyses.accuracy.judgement import caveat, doubt_of
from rfstudio.analyses.effects.compute import N_LEVELS_CHARTED, Effect
from rfstudio.analyses.effects.forests import N_HALVES
from rfstudio.analyses.importance.declaration import IMPORTANCE
from rfstudio.analyses.importance.findings import beats_chance
from rfstudio.analyses.importance.groups import groups_of
from rfstudio.data.dataset import Dataset
from rfstudio.data.schema import Feature
from rfstudio.data.table import Table
from rfstudio.kernels.layout import Array
from rfstudio.present.blocks import Ink, Mark, PlotChart, Series, Shape, Ticks
from rfstudio.present.outcome import ALL_CLASSES, CAUTION
from rfstudio.present.values import value_text
from rfstudio.study.study import Study
from rfstudio.tasks.task import Outcome, Task
from rfstudio.values import cell_text

MAX_CLASSES_TOGETHER = 6
N_CHARTED = 6
_TURN = 0.25  # of the whole effect: a smaller move against the trend goes unmentioned
_ROOM_FOR_SPREAD = 0.2  # of the line's range
_SIZES_OF_AN_AXIS = (1e-100, 1e100)
_COUNT = re.compile(r" \(n = [\d,]+\)$")

METHOD = f"""The effects of features were described by partial dependence (Friedman 2001), in a forest that tried all \
features at each node, corrected by an additive fit to its out-of-bag residuals, \
with 95% bands from forests on {N_HALVES} random halves of the rows."""

_DEFINITION = """Partial dependence. The feature is set to one value in each of {n_rows:,} rows, all else stays as \
it is, and the predictions are averaged. They come from a forest that tries all features at each node, since a lower \
p flattens effects, and are corrected by what it misses out of bag. \
The band shows how far other rows like these could move the line (95%). """
_OF_ROWS = """Each thin line is one of those rows; lines that are not parallel mean that the effect depends on other \
features. """
_OF_NUMBERS = """The pale bars show where the data lie. Trust the line less where there are few. A number with many \
values is tried from its 2nd to its 98th percentile."""
_OF_EXTREMES = "The values are too far apart or too small for one scale, so they stand at equal steps."
_OF_LEVELS = "n counts the rows that have a level. Trust its dot less where there are few."


def effect_chart(
    study: Study, effect: Effect, of_class: int | None = None, with_rows: bool = False
) -> PlotChart:
    """Charts an effect, by default on the class that it moves most. The range of single rows flattens the mean."""
    schema = study.grown.dataset.schema
    feature = schema.features[effect.feature]
    outcome = outcome_of(study.grown.answering.dataset, effect.mean, of_class)
    has_levels = feature.levels is not None  # they run down the side, and the outcome across
    say = partial(value_text, study.table, feature)
    shown = levels_shown(feature, effect, outcome) if has_levels else np.arange(len(effect.grid))
    names = [say(value) for value in effect.grid[shown]]
    is_to_scale = not has_levels and fits_an_axis(effect.grid)
    places = effect.grid if is_to_scale else np.arange(len(shown), dtype=float)
    means = outcome.factor * effect.mean[shown]
    mean = means[:, outcome.index]
    if_missing = None if effect.if_missing is None else outcome.factor * effect.if_missing[outcome.index]

    def line(label: str, values: Array, ink: Ink | int, band: tuple[Array, Array] | None = None) -> Series:
        def describe(place: int) -> str:
            return f"{names[place]}\n{label}: {outcome.show(values[place])}"

        x, y = (values, places) if has_levels else (places, values)
        if ink is Ink.MUTED:
            return Series(label, x, y, ink=ink)
        shape = Shape.DOTS if has_levels else Shape.JOINED_DOTS
        return Series(label, x, y, shape, ink, band, describe, is_banded=not has_levels)

    marks = []
    if of_class == ALL_CLASSES:
        axis = "Probability (%)"
        series = [line(name, means[:, index], index) for index, name in enumerate(schema.task.classes)]
    else:
        axis = outcome.axis
        curves = outcome.factor * effect.curves[:, shown, outcome.index] if with_rows else ()
        series = [line("" if row else "Single rows", curve, Ink.MUTED) for row, curve in enumerate(curves)]
        low, high = (outcome.factor * each[shown, outcome.index] for each in band_of(schema.task, effect))
        series.append(line("Average, with 95% limits", mean, Ink.MAIN, (low, high)))
        if if_missing is not None:
            marks.append(Mark("If missing", if_missing, is_vertical=has_levels, ink=Ink.SECOND))

    drawn = [each.x if has_levels else each.y for each in series] + [np.array([mark.value for mark in marks])]
    drawn += [limit for each in series for limit in each.whiskers or ()]
    limits = _limits(np.concatenate(drawn), outcome, makes_room=not (has_levels or with_rows))
    title = f"Effect of {words.shorten(feature.title)}"
    changes = outcome.factor * effect.clear_changes(outcome.index)[np.ix_(shown, shown)]
    story = _sentence(outcome, feature, names, mean, changes, if_missing) + _tell_correlates(
        study, effect.feature
    )
    sentence = why_no_story(study, [effect.feature]) or caveat(study) + story
    definition = _DEFINITION.format(n_rows=effect.n_rows) + (_OF_ROWS if with_rows else "")
    x_label = words.shorten(feature.title, 80)
    chart = partial(PlotChart, title, sentence, series=series, marks=marks)
    if has_levels:
        # Bars beside the levels would lie along the axis of predictions, and be read on it.
        counted = [f"{name} (n = {int(n):,})" for name, n in zip(names, effect.counts[shown], strict=True)]
        return chart(definition + _OF_LEVELS + CAUTION, axis, "", x_range=limits, y_names=counted)
    if not is_to_scale:
        definition += _OF_EXTREMES + CAUTION
        ticks = list(zip(places.tolist(), names, strict=True))
        return chart(definition, f"{x_label} (not to scale)", axis, y_range=limits, x_ticks=ticks)
    is_time = feature.kind_in(study.table.frame) in "Mm"
    times = time_ticks(places, say) if is_time and len(places) else None
    spread = Series("Where the data lie", effect.places, effect.counts, Shape.BARS)
    definition += _OF_NUMBERS + CAUTION
    lowest = 0 if all((each >= 0).all() for each in drawn) else -np.inf
    return chart(definition, x_label, axis, y_range=limits, x_ticks=times, spread=spread, lowest_tick=lowest)


def outcome_of(dataset: Dataset, means: Array, of_class: int | None) -> Outcome:
    """Returns what an effect is on. For classes that is a probability, where a single row's story is about votes."""
    outcome = dataset.task.outcome(dataset.target, means, of_class)
    if not dataset.n_classes:
        return outcome
    name = f"probability of {dataset.task.tell_output(outcome.index)}"
    return replace(outcome, name=f"the {name}", axis=f"{words.capitalised(name)} (%)")


def why_no_story(study: Study, features: Sequence[int]) -> str:
    """Returns the sentence for an effect of features of which none beats chance, or else nothing."""
    if doubt := doubt_of(study):
        return f"{doubt}, so this may be noise."
    is_important = beats_chance(study, study[IMPORTANCE]) if study.result(IMPORTANCE) else None
    if is_important is None or is_important[list(features)].any():
        return ""
    names = [words.shorten(study.grown.dataset.schema.features[each].title, 30) for each in features]
    if len(names) > 1:
        return f"Neither {words.names(names, link='nor')} clearly beats chance, so this may be noise."
    return f"{words.quoted(names[0])} does not clearly beat chance, so this may be noise."


def _tell_correlates(study: Study, feature: int) -> str:
    titles = study.grown.dataset.schema.feature_titles
    group = next((each for each in groups_of(study, study[IMPORTANCE]).values() if feature in each), [])
    others = [words.shorten(titles[each], 24) for each in group if each != feature]
    return f" Its effect is hard to tell from that of the correlated {words.names(others, 3)}." * bool(others)


def charted(study: Study, effects: Sequence[Effect]) -> Sequence[Effect]:
    """Returns those that a report shows: the leaders that beat chance, or else just the first."""
    return [each for each in effects[:N_CHARTED] if not why_no_story(study, [each.feature])] or effects[:1]


def without_count(name: str) -> str:
    """Returns a level's name without the count that the chart adds."""
    return _COUNT.sub("", name)


def levels_kept(feature: Feature, n_shown: int) -> str:
    """Says how many of the levels are shown, or nothing if all are."""
    n_levels = len(feature.levels or ())
    return f"the {n_shown} commonest of {n_levels:,} levels" if n_shown < n_levels else ""


def top_charts(study: Study, effects: Sequence[Effect]) -> list[PlotChart]:
    return [effect_chart(study, effect) for effect in charted(study, effects)]


def effects_frame(study: Study, effects: Sequence[Effect]) -> pd.DataFrame:
    """Lists the effects, each as the mean prediction or a class's mean probability."""
    schema = study.grown.dataset.schema
    parts = []
    for effect in effects:
        feature = schema.features[effect.feature]
        columns = {"feature": feature.name, "value": in_table_terms(study.table, feature, effect.grid)}
        by_output = (
            schema.task.effect_columns(each) for each in (effect.mean, *band_of(schema.task, effect))
        )
        parts += [
            pd.DataFrame(columns | own | {"lower": low["effect"], "upper": high["effect"]})
            for own, low, high in zip(*by_output, strict=True)
        ]
    return pd.concat(parts, ignore_index=True)


def band_of(task: Task, effect: Effect) -> tuple[Array, Array]:
    low, high = effect.band
    return (np.maximum(low, 0), np.minimum(high, 1)) if task.classes or task.is_censored else (low, high)


def in_table_terms(table: Table, feature: Feature, values: Array) -> Array:
    """Returns encoded values that occur in the table as the table has them."""
    if feature.levels is not None:
        return np.array([*feature.levels, None], object)[np.nan_to_num(values, nan=-1).astype(np.int64)]
    series = feature.cells(table.frame)
    if series.dtype.kind not in "Mm":
        return values.astype(object)
    distinct, first = np.unique(feature.encode(series), return_index=True)
    return np.array(
        [cell_text(cell) for cell in series.iloc[first[np.searchsorted(distinct, values)]]], object
    )


def fits_an_axis(grid: Array) -> bool:
    largest = np.abs(grid).max(initial=0)
    return not largest or _SIZES_OF_AN_AXIS[0] < largest < _SIZES_OF_AN_AXIS[1]


def levels_shown(feature: Feature, effect: Effect, outcome: Outcome, most: int = N_LEVELS_CHARTED) -> Array:
    """Returns the commonest levels, ordered by their effect or, for weekdays, as in the week."""
    commonest = np.argsort(-effect.counts, kind="stable")[:most]
    if feature.part:
        return np.sort(commonest)
    return commonest[np.argsort(effect.mean[commonest, outcome.index], kind="stable")]


def _limits(drawn: Array, outcome: Outcome, makes_room: bool) -> tuple[float, float] | None:
    """Returns the limits of the outcome's axis, with room for the bars under the line if asked."""
    if not len(drawn):
        return None
    if np.ptp(drawn) < outcome.slight:  # a tiny wobble must not fill the chart
        return drawn.min() - outcome.slight, drawn.max() + outcome.slight
    return (drawn.min() - _ROOM_FOR_SPREAD * np.ptp(drawn), drawn.max()) if makes_room else None


def time_ticks(grid: Array, say: Callable[[float], str]) -> Ticks:
    places = np.unique(grid[0] + (grid[-1] - grid[0]) * np.array([0.12, 0.5, 0.88]))
    return [(place, say(place)) for place in places.tolist()]


def _sentence(
    outcome: Outcome,
    feature: Feature,
    names: Sequence[str],
    mean: Array,
    changes: Array,
    if_missing: float | None,
) -> str:
    text = _course(outcome, feature, names, mean, changes)
    if if_missing is None:
        return text
    is_in_range = len(mean) and mean.min() - outcome.slight < if_missing < mean.max() + outcome.slight
    return text if is_in_range else f"{text} But where it is missing, that is {outcome.show(if_missing)}."


def _course(outcome: Outcome, feature: Feature, names: Sequence[str], mean: Array, changes: Array) -> str:
    """Tells only of the `changes` between values that are clear."""
    name = words.quoted(words.shorten(feature.title, 30))
    show = outcome.show
    some = levels_kept(feature, len(names))
    scope = f"Among {some}" if some else "On average"
    if len(mean) < 2 or np.ptp(mean) == 0:
        subject = f"{scope}, the value" if some else "The value"
        return f"{subject} of {name} does not move {outcome.name}."
    if np.ptp(mean) < outcome.slight:
        return f"{scope}, the value of {name} hardly moves {outcome.name}."
    if np.abs(changes).max() < np.ptp(mean) / 2:
        return f"{scope}, {name} moves {outcome.name} no more than other rows might."
    low, high = int(mean.argmin()), int(mean.argmax())
    if feature.levels is not None:
        return (
            f"{scope}, {outcome.name} is highest with {words.quoted(names[high])} ({show(mean[high])}) "
            f"and lowest with {words.quoted(names[low])} ({show(mean[low])})."
        )
    rise, fall = (float(np.triu(each).max()) for each in (changes, -changes))
    start = f"As {name} goes from {names[0]} to {names[-1]}, {outcome.name}"
    if min(rise, fall) < _TURN * np.ptp(mean) and changes[0, -1] * (rise - fall) > 0:
        return f"{start} {'rises' if rise > fall else 'falls'} from {show(mean[0])} to {show(mean[-1])}."
    course = "goes both up and down:" if min(rise, fall) else "is"
    return (
        f"{start} {course} highest at {names[high]} ({show(mean[high])}), "
        f"lowest at {names[low]} ({show(mean[low])})."
    )
