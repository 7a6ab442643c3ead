"""Feature importance as bars and as a table."""

from enum import Enum

import numpy as np
import pandas as pd

from rfstudio import words
from rfstudio.analyses.accuracy.judgement import doubt_of
from rfstudio.analyses.importance.chance import count_rounds
from rfstudio.analyses.importance.compute import Importance
from rfstudio.analyses.importance.correlation import CUT
from rfstudio.analyses.importance.findings import CHANCE, beats_chance
from rfstudio.analyses.importance.groups import groups_of, leaders_of, letters_of
from rfstudio.forest.fit import Fit
from rfstudio.kernels.layout import Array
from rfstudio.present.blocks import BarChart, Groups, Ink, Mark, TableBlock
from rfstudio.present.units import NONE_JUDGED
from rfstudio.study.study import Study
from rfstudio.tasks import Survival
from rfstudio.values import aligned


class Measure(Enum):
    MDA = "Error when shuffled (MDA)"
    VOTES_LOST = "Correct votes lost (textbook MDA)"
    MDI = "Impurity removed (MDI)"
    MDI_PER_SPLIT = "Impurity per split (textbook MDI)"


_N_NAMED = 3

_WHISKERS = f"""

The line of chance is what a feature that knows nothing can reach: twice the best of shuffled copies of all \
features, in several forests. Only features beyond it are named. A whisker is one standard error, sd / √L: how \
far the value would move with other trees.

Features with the same letter are correlated ({CUT} or more). They share the credit, and one that only resembles \
a useful feature scores too. The unique share tells them apart."""
_MDI_CAUTION = """

It is measured on the rows that the trees learned from, so even noise scores above zero, the more so the more \
distinct values it has. Prefer MDA."""
_DEFINITIONS = {
    Measure.MDA: "Mean decrease in accuracy. For each tree, the feature is shuffled among the rows that the "
    "tree did not see.\n\nMDA = mean over trees of (error after shuffling − error before)."
    "\nClasses: with a rare class or Balance, every class counts equally in that error."
    "\nSurvival: the error is the Brier score of the risk by the horizon." + _WHISKERS,
    Measure.VOTES_LOST: "For each tree, the feature is shuffled among the rows that the tree did not see.\n\n"
    "Votes lost = mean over trees of (correct votes before − correct votes after). "
    "Only features whose MDA beats chance are named.",
    Measure.MDI: "Mean decrease in impurity (Gini, entropy or variance).\n\nMDI = (1 / L) × sum over the feature's "
    "splits of (share of the sample in the node × fall in impurity)." + _MDI_CAUTION,
    Measure.MDI_PER_SPLIT: "The feature's falls in impurity, each weighted by the share of the sample in the "
    "node, summed and divided by the number of its splits." + _MDI_CAUTION,
}
_TABLE = """MDA: the rise in a tree's error when the feature is shuffled, with its standard error (SE).

MDI: the impurity that the feature's splits remove, per tree.

Splits: how many nodes of the forest use the feature."""


def importance_chart(
    study: Study,
    importance: Importance,
    measure: Measure = Measure.MDA,
    of_class: int | None = None,
    search: str = "",
) -> BarChart:
    fit = study.grown
    values, errors, x_label = _measured(fit, importance, measure, of_class)
    names = fit.dataset.schema.feature_titles
    order = np.argsort(-values, kind="stable")
    of_class = of_class if measure is Measure.MDA else None
    is_important = beats_chance(study, importance, of_class)
    named = None if is_important is None else [k for k in order.tolist() if is_important[k]]
    is_tied = _is_tied(values, errors, named or [])
    sentence = NONE_JUDGED if np.isnan(values).all() else _sentence(study, named, measure, is_tied)
    mark = None
    if measure is Measure.MDA and (chance := study.result(CHANCE)):
        level = chance.level if of_class is None else chance.by_class[of_class]
        mark = Mark("Chance", fit.dataset.task.factor * level, is_vertical=True)
    if isinstance(task := fit.answering.dataset.task, Survival) and named is not None and not doubt_of(study):
        sentence = f"For the {task.risk_name}: {sentence}"
    if of_class is not None:
        sentence = f"For class {words.quoted(fit.dataset.task.classes[of_class])}: {sentence}"
    if measure is not Measure.MDI and (time := study.design.time) in names and not values[names.index(time)]:
        sentence += f" {words.quoted(time)} itself scores 0: to a tree, all later times are the same."
    order = order[matching(fit, search)[order]]
    tags = letters_of(study, importance)[order]
    return BarChart(
        title="Which features matter",
        sentence=sentence if len(order) else f"No feature's name contains {words.quoted(search)}.",
        definition=_DEFINITIONS[measure],
        x_label=x_label,
        names=[names[index] for index in order.tolist()],
        values=values[order],
        errors=None if errors is None else errors[order],
        groups=by_correlation(tags),
        mark=mark,
        tags=tags.tolist() if tags.any() else (),
    )


def by_correlation(tags: Array) -> Groups | None:
    """Returns the colouring that marks bars whose features belong to a group."""
    is_tagged = (tags != "").astype(np.int64)
    return (
        Groups(("", "Correlated (same letter)"), is_tagged, (Ink.MAIN, Ink.SECOND))
        if is_tagged.any()
        else None
    )


def importance_table(
    fit: Fit,
    importance: Importance,
    measure: Measure = Measure.MDA,
    of_class: int | None = None,
    search: str = "",
) -> TableBlock:
    """Ranked by `measure`, with the plain form of the other family beside it."""
    by_shuffling = measure in (Measure.MDA, Measure.VOTES_LOST)
    mda, errors, _ = _measured(
        fit, importance, measure if by_shuffling else Measure.MDA, of_class if by_shuffling else None
    )
    mdi, *_ = _measured(fit, importance, Measure.MDI if by_shuffling else measure, None)
    mda_name = "Votes lost" if measure is Measure.VOTES_LOST else "MDA"
    mdi_name = "Per split" if measure is Measure.MDI_PER_SPLIT else "MDI"
    names = fit.dataset.schema.feature_titles
    frame = pd.DataFrame(
        {"Feature": names, mda_name: mda, "± SE": errors, mdi_name: mdi, "Splits": importance.n_splits}
    )
    frame = frame[matching(fit, search)]
    frame = frame.sort_values(mda_name if by_shuffling else mdi_name, ascending=False, kind="stable")
    sentence = (
        f"The trees use {np.count_nonzero(importance.n_splits):,} of {words.count(len(names), 'feature')}."
    )
    sentence += fit.dataset.task.terms.mda_note if mda_name == "MDA" else ""
    formats = {mda_name: aligned(mda), "± SE": aligned(mda), mdi_name: aligned(mdi), "Splits": "{:,}".format}
    return TableBlock("All features", sentence, _TABLE, frame, formats)


def tell_method(study: Study, importance: Importance) -> str:
    error = "balanced error" if importance.weighs_classes_equally else "error"
    error = "Brier score at the horizon" if study.task.is_censored else error
    chance = (
        " A feature was taken to matter if it exceeded twice the highest importance of row-permuted copies of "
        f"all features in {count_rounds(study.grown.dataset.n_features)} further forests."
    )
    grouped = (
        f" Features were grouped by average linkage at an association of {CUT} (Spearman's correlation, "
        "the correlation ratio or Cramér's V)."
    )
    return (
        (
            f"Feature importance was measured as the rise in each tree's {error} on rows that it had not seen when the "
            "feature was permuted (Breiman 2001), and as the mean decrease in impurity."
        )
        + chance * (CHANCE in study.results)
        + grouped * bool(groups_of(study, importance))
    )


def importance_frame(fit: Fit, importance: Importance) -> pd.DataFrame:
    columns = {
        "feature": fit.dataset.schema.feature_names,
        "mda": importance.mda.mean,
        "mda_se": importance.mda.standard_error,
        "mdi": importance.mdi,
        "mdi_per_split": importance.mdi_per_split,
        "splits": importance.n_splits,
    }
    if importance.votes_lost and importance.class_mda:
        columns["votes_lost"] = importance.votes_lost.mean
        columns["votes_lost_se"] = importance.votes_lost.standard_error
        for index, name in enumerate(fit.dataset.task.classes):
            columns[f"mda:{name}"] = importance.class_mda.mean[:, index]
            columns[f"mda_se:{name}"] = importance.class_mda.standard_error[:, index]
    return pd.DataFrame(columns).sort_values("mda", ascending=False, kind="stable")


def matching(fit: Fit, search: str) -> Array:
    if not (wanted := search.strip().casefold()):
        return np.ones(fit.dataset.n_features, bool)
    return np.array(
        [wanted in f"{each.name}\n{each.label}".casefold() for each in fit.dataset.schema.features]
    )


def _measured(
    fit: Fit, importance: Importance, measure: Measure, of_class: int | None
) -> tuple[Array, Array | None, str]:
    task = fit.dataset.task
    impurity = task.in_effect("impurity", fit.settings.impurity).replace("gini", "Gini impurity")
    gain = "Log-rank score" if task.is_censored else f"Fall in {impurity}"
    if measure is Measure.MDI:
        return importance.mdi, None, f"{gain} per tree"
    if measure is Measure.MDI_PER_SPLIT:
        return importance.mdi_per_split, None, f"{gain} per split"
    if measure is Measure.VOTES_LOST and importance.votes_lost:
        return importance.votes_lost.mean, importance.votes_lost.standard_error, "Correct votes lost per tree"
    if of_class is None or not importance.class_mda:
        mda = importance.mda
        axis = task.terms.mda_axis
        axis = axis.replace("error", "balanced error") if importance.weighs_classes_equally else axis
        return task.factor * mda.mean, task.factor * mda.standard_error, axis
    by_class = importance.class_mda
    name = words.shorten(fit.dataset.task.classes[of_class], 25)
    label = f"Rise in error on {words.quoted(name)} when shuffled (% points)"
    return 100 * by_class.mean[:, of_class], 100 * by_class.standard_error[:, of_class], label


def _is_tied(values: Array, errors: Array | None, features: list[int]) -> bool:
    """Tells whether the first two features are so close that another seed might swap them."""
    if errors is None or len(features) < 2:
        return False
    return bool(np.ptp(values[features[:2]]) < 2 * np.hypot(*errors[features[:2]]))


def _sentence(study: Study, features: list[int] | None, measure: Measure, is_tied: bool) -> str:
    """Tells of the `features` that beat chance, which come with the leaders first."""
    if doubt := doubt_of(study):
        return f"{doubt}, so this ranking may be noise."
    if features is None:
        return "Which features beat chance is yet to be checked."
    if not features:
        return "No single feature clearly beats chance" + (" on later rows." if study.design.time else ".")
    is_by_shuffling = measure in (Measure.MDA, Measure.VOTES_LOST)
    lead = (
        ("matters most", "matter most")
        if is_by_shuffling
        else ("removes most impurity", "remove most impurity")
    )
    dataset, leaders = study.grown.dataset, leaders_of(study, features, _N_NAMED)
    while sum(min(len(each), _N_NAMED) for each in leaders[:-1]) >= _N_NAMED:
        leaders.pop()
    text = dataset.task.tell_leaders(leaders, lead, is_tied)
    return text + " No other beats chance." * (len(features) < min(dataset.n_features, _N_NAMED))
