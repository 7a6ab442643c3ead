"""A methods paragraph for a paper, from the settings that were used and the analyses that were run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rfstudio import __version__, words
from rfstudio.analyses.accuracy.judgement import for_checking, judged, needs_judgement
from rfstudio.analyses.accuracy.reselection import N_FOLDS
from rfstudio.analyses.declaration import Chapter
from rfstudio.analyses.registry import CONVERGENCE, TEST, reported_in
from rfstudio.data.weights import effective_rows
from rfstudio.forest.convergence import MIN_TREES
from rfstudio.forest.presets import method_of
from rfstudio.forest.sampling import is_drawn_by_class
from rfstudio.forest.settings import Impurity, Sampling, SplitRule, Voting, count_terms
from rfstudio.forest.validation import N_PERIODS
from rfstudio.present.notices import tell_optimism
from rfstudio.report.references import REFERENCES
from rfstudio.steps import Rename
from rfstudio.study.left_out import left_out_by_hand
from rfstudio.study.study import Study

_MODELS = {
    "single-tree": "a single decision tree (Breiman et al. 1984)",
    "bagging": "a bagged ensemble (Breiman 1996) of {trees}",
    "subspaces": "a random subspace ensemble (Ho 1998) of {trees}",
    "random-forest": "a random forest (Breiman 2001) of {trees}",
    "extra-trees": "an ensemble of {trees}, extremely randomised (Geurts et al. 2006),",
}
_ANY_MODEL = "an ensemble of {trees}, a variant of the random forest (Breiman 2001),"
_IMPURITIES = {
    Impurity.GINI: "Gini impurity",
    Impurity.ENTROPY: "entropy",
    "variance": "squared error",
    "log-rank": "the log-rank statistic, with its variance replaced by the expected events",
}
_VOTES = {
    Voting.UNIT: "The class with most votes was predicted.",
    Voting.AVERAGED: "The class with the highest mean share in the trees' leaves was predicted.",
    Voting.WEIGHTED: "Each tree's vote was weighted by its out-of-bag accuracy on other rows.",
    "mean": "The trees' predictions were averaged.",
    "curves": "Risks were the mean of the leaves' estimates, and rows were ranked by their summed cumulative hazard.",
}
_EXCLUSIONS = {
    "leak": "which would not be known before the outcome",
    "follow-up time": "the follow-up time of the outcome",
    "another outcome": "as part of another outcome",
    "survey design": "as part of the survey's design",
    "made from the target": "as derived from the outcome",
    "part of the target": "as related to the outcome by its definition",
}
_FEATURES_NAMED = 12
_BY_RANK = "by their permutation importance"
_BY_BORUTA = "with Boruta (Kursa and Rudnicki 2010)"


@dataclass(frozen=True)
class Methods:
    paragraph: str
    references: Sequence[str]


def describe_methods(study: Study) -> Methods:
    omitted = study.publishing.omitted_chapters - {Chapter.ERROR}  # the verdict rests on that one
    sentences = [
        *_of_model(study),
        *_of_samples(study),
        *_of_trees(study),
        *_of_error(study),
        *(analysis.method_in(study) for analysis in reported_in(study) if analysis.chapter not in omitted),
        f"All analyses used RF Studio {__version__}, with random seed {study.grown.settings.seed}.",
    ]
    paragraph = " ".join(dict.fromkeys(filter(None, sentences)))  # several analyses may share a sentence
    return Methods(
        paragraph,
        sorted((work for name, work in REFERENCES.items() if f"({name})" in paragraph), key=str.casefold),
    )


def _of_model(study: Study) -> Iterator[str]:
    fit = study.grown
    dataset = study.grown.dataset
    method = method_of(fit.settings, dataset)
    model = _MODELS.get(method.key if method else "", _ANY_MODEL).format(
        trees=words.count(fit.n_trees, "tree")
    )
    data = f"{words.count(dataset.n_real, 'row')} and {words.count(dataset.n_features, 'feature')}"
    yield dataset.task.tell_model(model, data)
    yield dataset.task.tell_sample(dataset.target)
    if dataset.n_features <= _FEATURES_NAMED:
        yield f"The features were {words.names(dataset.schema.feature_titles, _FEATURES_NAMED)}."
    if steps := [step.text for step in study.table.applied if not isinstance(step, Rename)]:
        yield f"The table was prepared as follows: {'; '.join(text[0].lower() + text[1:] for text in steps)}."
    if n_dropped := len(study.table.unprepared.frame) - len(study.table.frame):
        yield f"That removed {n_dropped:,} of {words.count(len(study.table.unprepared.frame), 'row')}."
    if weight := study.design.weight:
        yield (
            f"Rows were weighted by {words.quoted(weight)} within each tree's sample, and in all measures of error "
            f"and importance; the effective sample size was {effective_rows(dataset.case_weights):,.0f} (Kish 1965)."
        )
    if len(dataset.left_out):
        yield f"We excluded a further {words.count(len(dataset.left_out), 'row')}."
    if names := left_out_by_hand(study):
        yield f"We excluded {words.count(len(names), 'column')}: {words.names(names)}."
    assert study.plan
    for reason, phrase in _EXCLUSIONS.items():
        if names := [name for name, why in study.plan.roles.left_out.items() if why == reason]:
            unweighted = "; rows were not weighted" * (reason == "survey design" and not weight)
            yield f"We excluded {words.names(names, 8)}, {phrase}{unweighted}."
    if names := [feature.name for feature in dataset.schema.features if feature.part]:
        yield f"The features include the calendar features {words.names(names, 10)}."
    if np.isnan(dataset.values).any():
        yield "Missing values were not imputed: each split sent them to the side that fitted best."


def _of_samples(study: Study) -> Iterator[str]:
    known = study.grown.settings
    units = f"groups defined by {words.quoted(study.group)}" if study.group else "rows"
    share = f"{100 * (known.sample_size or 1):g}%"
    unusual_size = "" if share == "100%" else f" ({share} of their number)"
    sample = {
        Sampling.BOOTSTRAP: f"a bootstrap sample of the {units}{unusual_size}",
        Sampling.SUBSAMPLE: f"{share} of the {units}, drawn without replacement",
        Sampling.COIN_FLIP: f"a sample that held each of the {units} with probability 1/2",
        Sampling.ALL_ROWS: "all rows",
    }[known.sampling]
    if is_drawn_by_class(study.grown.dataset, known):
        sample += ", stratified by class"
    if study.design.joins_copies:
        sample += f", in which {'near-' * study.design.are_copies_near}copies of a row were drawn together"
    if known.balance:
        sample += ", with every class reduced to the size of the smallest"
    if known.features_per_tree != study.grown.dataset.n_features:
        sample += f", and on a random subset of {known.features_per_tree:,} of the features"
    yield f"Each tree was grown on {sample}."


def _of_trees(study: Study) -> Iterator[str]:
    known = study.grown.settings
    if known.features_per_node == known.features_per_tree:
        tried = "all of its features"
    else:
        tried = words.count(int(known.features_per_node or 0), "random feature")
    cuts = "the best of one random cut for each" if known.split_rule is SplitRule.RANDOM else "the best cut"
    impurity = _IMPURITIES[study.task.in_effect("impurity", known.impurity)]
    yield f"At each node it tried {tried} and took {cuts}, by {impurity}."
    if every := study.grown.oblique_every:
        n_terms = min(count_terms(study.grown.rules.features_per_node), study.grown.rules.features_per_tree)
        yield (
            f"{'Every second tree' if every > 1 else 'It'} also tried oblique cuts (Menze et al. 2011), "
            f"along directions found by ridge regression on up to {n_terms} random features."
        )
    if study.plan and study.plan.roles.endpoint and study.plan.roles.endpoint.competing:
        yield "For that, rows with a competing event stayed at risk, weighted for censoring (Gray 1988)."
    limits = []
    if known.max_depth:
        limits.append(f"a depth of at most {known.max_depth}")
    if (known.min_leaf or 1) > 1:
        limits.append(f"at least {known.min_leaf:,} sampled rows in a leaf")
    if known.min_split != 2:
        limits.append(f"no split of fewer than {known.min_split} sampled rows")
    yield f"Trees were not pruned, with {words.listing(limits)}." if limits else "Trees were not pruned."
    if study.grown.n_trees > 1:
        yield _VOTES[study.task.in_effect("voting", known.voting)]


def how_judged(study: Study) -> str:
    fit = study.grown
    if study.design.time:
        return "on later rows"
    if study.repeated_pick:
        return f"by {min(N_FOLDS, fit.dataset.n_units)}-fold cross-validation"
    return f"by {fit.settings.n_folds}-fold cross-validation" if fit.is_cross_validated else "out of bag"


def _of_error(study: Study) -> Iterator[str]:
    fit = study.grown
    terms, design = study.task.terms, study.design
    of_units = (
        " and for the dependence of rows close in time"
        if design.time
        else " and for the design effect of the groups" * (fit.dataset.groups is not None)
    )
    yield (
        f"The {terms.measure_in_full} was estimated {how_judged(study)}, with {terms.interval}, which we "
        f"widened by a quarter for the shared training rows{of_units}, "
        "as the usual one is too narrow (Bates et al. 2024)."
    )
    if design.time:
        yield (
            f"For this, the later half of the rows by {words.quoted(design.time)} was divided into up to {N_PERIODS} "
            "periods, each predicted by a forest grown on all earlier rows."
        )
    if needs_judgement(study):
        yield f"These forests had {words.count(for_checking(fit.dataset, fit.settings).n_trees, 'tree')}."
    if (accuracy := judged(study)) and accuracy.figure.is_ranking:
        yield "As one class dominates, we report the area under the ROC curve, with its interval (DeLong et al. 1988)."
    if test := study.result(TEST):
        source = "of a separate table" if study.test_file else "that were held out from training"
        yield f"It was also measured on {words.count(test.dataset.n_rows, 'row')} {source}."
    if fit.settings.auto_trees and study.is_grown:
        yield "The number of trees was doubled until the error converged (Lopes 2019), or reached its limit."
    elif study.result(CONVERGENCE) and fit.n_trees >= MIN_TREES:
        yield "Convergence in the number of trees was assessed by resampling the trees (Lopes 2019)."
    yield from _of_selection(study)
    if study.settings_picked:
        yield f"The settings were tuned on the same rows, so the estimate is {tell_optimism(study)}."


def _of_selection(study: Study) -> Iterator[str]:
    if not (picks := study.feature_picks):
        return
    ways = " and then ".join(dict.fromkeys(_BY_RANK if pick.is_by_rank else _BY_BORUTA for pick in picks))
    if study.repeated_pick:
        yield f"The features were selected {ways}, which was repeated in each training set for the estimate."
    elif study.own_picks:
        yield f"The features were selected {ways} on the same data, so the estimate is optimistic."
    else:
        yield f"The features were selected {ways} for another target."
    *earlier, last = (len(pick.dropped) for pick in picks)
    yield f"This left out {''.join(f'{count:,} and then ' for count in earlier)}{words.count(last, 'feature')}."
