"""Shows the candidates of Auto-tune, and the winner."""

import re

import numpy as np
import pandas as pd

from rfstudio import words
from rfstudio.analyses.tuning.compute import Candidate, Tuning
from rfstudio.forest.settings import DECLARED, Settings, SplitRule
from rfstudio.present.blocks import Ink, PlotChart, Series, Shape, TableBlock
from rfstudio.present.units import NONE_JUDGED, ErrorUnit
from rfstudio.study.study import Study

_RULE_NAMES = DECLARED["split_rule"].choices
COLUMNS = "split_rule,features_per_node,trees,error,lower,upper,chosen(,leaf_size)?"
METHOD = "Numbers of features per node, split rules and leaf sizes were compared by successive elimination."

_DEFINITION = """A few values of p race under each split rule, and some with larger leaves. \
Weak candidates are dropped early, so their errors, \
from fewer trees, are a little too high.

For classes they are ranked by a smoothed error, in which a close vote counts as partly wrong. That is less a \
matter of luck than the plain error. The default stays unless the winner's plain error is as low too. With a rare \
class they are ranked by 1 − AUC. In a close race a mixed forest is preferred, since it is seldom far from the best.

For numbers and survival, a candidate must beat the default by two standard errors of their difference.

The winner's error is optimistic, because it was picked for being low; the more so, the fewer the rows."""


def tuning_chart(study: Study, tuning: Tuning) -> PlotChart:
    unit = _unit(study, tuning)
    counts = sorted({each.features_per_node for each in tuning.candidates})

    def series_of(label: str, candidates: list[Candidate], shape: Shape, ink: Ink) -> Series:
        x = [
            counts.index(each.features_per_node)
            + 0.14 * (list(SplitRule).index(each.split_rule) - 1.5)
            + 0.14 * (each.min_leaf != tuning.default.min_leaf)
            for each in candidates
        ]
        errors, low, high = unit.factor * np.array([(each.error, *each.interval) for each in candidates]).T

        def describe(place: int) -> str:
            each = candidates[place]
            return f"{_phrase(study, each)}: {unit.show(each.error)} at {words.count(each.n_trees, 'tree')}"

        whiskers = None if shape is Shape.RINGS else (low, high)
        return Series(label, np.array(x), errors, shape, ink, whiskers, describe)

    series = [
        series_of(_RULE_NAMES[rule], candidates, Shape.DOTS, ink)
        for rule, ink in zip(SplitRule, (Ink.MAIN, Ink.MUTED, Ink.ALERT, Ink.SECOND), strict=True)
        if (candidates := [each for each in tuning.candidates if each.split_rule is rule])
    ]
    is_chosen = _is_in_use(study, tuning.best)
    series.append(series_of("Chosen" if is_chosen else "Winner", [tuning.best], Shape.RINGS, Ink.MAIN))
    x_label, names = "Features per node (p)", [f"{count:,}" for count in counts]
    sentence = _sentence(study, tuning, unit)
    return PlotChart("Auto-tune", sentence, _DEFINITION, x_label, unit.axis, series, x_names=names)


def tuning_table(study: Study, tuning: Tuning) -> TableBlock:
    unit = _unit(study, tuning)
    most = tuning.best.n_trees
    notes = {tuning.default: "default"}
    notes |= {each: "in use" for each in tuning.candidates if _is_in_use(study, each)}
    notes[tuning.best] = "chosen" if _is_in_use(study, tuning.best) else "winner"
    lines = [
        (
            *_figures(each)[:2],
            _leaf_size(study, each),
            *_figures(each)[2:],
            notes.get(each, "dropped" if each.n_trees < most else "finished"),
        )
        for each in tuning.candidates
    ]
    frame = pd.DataFrame(lines, columns=["Cuts", "p", "Leaf", "Trees", unit.name, "Outcome"])
    basis = "" if tuning.is_ranking else unit.task.terms.tuned_by
    if basis:
        frame.insert(5, "Smoothed", [each.smoothed_error for each in tuning.candidates])
    sentence = f"{words.count(len(lines), 'candidate')} raced{basis}."
    formats = dict.fromkeys((unit.name, "Smoothed"), unit.show)
    return TableBlock("Candidates", sentence, _DEFINITION, frame, formats)


def tuning_frame(study: Study, tuning: Tuning) -> pd.DataFrame:
    lines = [
        (*_figures(each), *each.interval, each is tuning.best, _leaf_size(study, each))
        for each in tuning.candidates
    ]
    return pd.DataFrame(lines, columns=re.findall(r"\w+", COLUMNS))


def _leaf_size(study: Study, setting: Candidate | Settings) -> int:
    assert study.dataset
    return setting.min_leaf or study.task.usual_leaf(study.dataset.n_rows)


def _figures(candidate: Candidate) -> tuple[str, int, int, float]:
    return candidate.split_rule.value, candidate.features_per_node, candidate.n_trees, candidate.error


def _unit(study: Study, tuning: Tuning) -> ErrorUnit:
    assert study.dataset and study.known_settings
    return ErrorUnit.of_aim(
        study.dataset.schema, study.known_settings, tuning.is_ranking, tuning.is_reselected
    )


def _phrase(study: Study, setting: Candidate | Settings) -> str:
    assert study.dataset
    is_usual = _leaf_size(study, setting) == study.task.usual_leaf(study.dataset.n_rows)
    leaves = "" if is_usual else f" and leaves of {setting.min_leaf}"
    return f"p = {setting.features_per_node} with {setting.split_rule} cuts{leaves}"


def _is_in_use(study: Study, candidate: Candidate) -> bool:
    known = study.known_settings
    assert known
    return _phrase(study, candidate) == _phrase(study, known)


def _sentence(study: Study, tuning: Tuning, unit: ErrorUnit) -> str:
    best = tuning.best
    default = tuning.default
    if np.isnan(best.error):
        return NONE_JUDGED
    if study.known_settings and not _is_in_use(study, best):
        winner = "Auto-tune kept the default" if best is default else "The winner"
        in_use = _phrase(study, study.known_settings)
        return f"{winner}: {_phrase(study, best)}, {unit.tell(best.error)}. In use: {in_use}."
    if best is default:
        return f"The default stays: {_phrase(study, best)}, {unit.tell(best.error)}."
    return f"Chosen: {_phrase(study, best)}, {unit.tell(best.error)}; the default has {unit.show(default.error)}."
