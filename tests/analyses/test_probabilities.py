"""Probabilities, the figures about them, the linear model, and the intervals and classes for new rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model, metrics

from rfstudio.analyses.accuracy.judgement import judged
from rfstudio.analyses.accuracy.verdict import verdict
from rfstudio.analyses.calibration.compute import calibration_bins, measure_brier, trace_decisions
from rfstudio.analyses.linear.declaration import tell_linear
from rfstudio.analyses.linear.model import Logistic, Ridge
from rfstudio.analyses.registry import ACCURACY, LINEAR, PREDICTIONS, PROBABILITIES, TUNING
from rfstudio.analyses.roc.present import threshold_table
from rfstudio.analyses.sweep.compute import Swept
from rfstudio.analyses.sweep.declaration import sweep_of
from rfstudio.data.new_rows import NewFile
from rfstudio.data.table import Table
from rfstudio.forest.leaf_means import judged_means, new_means, outputs_of, shrinkages_of
from rfstudio.forest.nodes import parents_of, subtree_matrix, times_drawn
from rfstudio.forest.probabilities import calibrate, measure_probabilities, predict_probabilities
from rfstudio.progress import Progress
from rfstudio.study.pipeline import try_out
from tests import tables
from tests.design import recipes
from tests.design.recipes import analyse, complete, labels, numbers


@pytest.mark.parametrize("kind", tables.KINDS_OF_FIT)
def test_leaf_means_equal_a_plain_walk_up_each_tree(kind):
    fit = tables.fit_of_kind(kind)
    outputs, shrinkages = outputs_of(fit.dataset), shrinkages_of(fit.dataset)

    def by_tree(batch, shrinkage):
        parents, leaves, draws = parents_of(batch.trees), batch.leaf_nodes(), times_drawn(batch.members.draws)
        sums = np.zeros((len(parents), outputs.shape[1] + 1))
        np.add.at(sums, leaves, draws[..., None] * np.c_[outputs, np.ones(len(outputs))])
        sums = subtree_matrix(parents) @ sums
        means = sums[:, :-1] / sums[:, -1:]

        def shrunk(node):
            if (above := parents[node]) < 0:
                return means[node]
            return shrunk(above) + (means[node] - means[above]) / (1 + shrinkage / sums[above, -1])

        return np.array([shrunk(node) for node in range(len(parents))])[leaves]

    own, new = (
        judged_means(fit, Progress(), 2),
        new_means(fit, outputs, shrinkages, fit.dataset.values, Progress(), 2),
    )
    for place in (0, -1):
        is_judge = np.concatenate([each.out_of_bag() for each in fit.judges])[..., None]
        judging = np.concatenate([by_tree(each, shrinkages[place]) for each in fit.judges])
        assert own[place] == pytest.approx((judging * is_judge).sum(axis=0) / is_judge.sum(axis=0))
        voting = np.concatenate([by_tree(each, shrinkages[place]) for each in fit.tree_batches])
        assert new[place] == pytest.approx(voting.mean(axis=0))


def calibration_error(probabilities, is_yes):
    return np.abs(np.bincount((10 * probabilities).astype(int), probabilities - is_yes)).sum() / len(is_yes)


@pytest.mark.parametrize(
    ("n_features", "n_real", "share", "balance"), [(200, 10, 0.5, False), (6, 2, 0.1, True)]
)
@pytest.mark.parametrize("seed", range(2))
def test_probabilities_are_calibrated_on_fresh_rows_where_votes_are_not(
    n_features, n_real, share, balance, seed
):
    rng = np.random.default_rng(seed)
    is_yes, values = rng.random(5000) < share, rng.normal(size=(5000, n_features))
    values[:, :n_real] += 0.8 * is_yes[:, None]
    fit = tables.grow(tables.dataset(values[:800], is_yes[:800], 2), 500, balance=balance)
    calibration, votes = (
        measure_probabilities(fit, Progress(), 1).calibration,
        fit.forest.predict(values[800:]),
    )
    found = predict_probabilities(fit, calibration, values[800:], votes, Progress(), 1)
    assert (
        calibration_error(found[:, 1], is_yes[800:])
        <= 0.04
        < 0.15
        < calibration_error(votes.shares[:, 1], is_yes[800:])
    )
    assert found.min() > 0 and found.sum(axis=1) == pytest.approx(1)


def test_a_row_has_no_say_in_the_calibration_that_judges_it(monkeypatch):
    fit = tables.grow(tables.rare_class(300), 50)
    monkeypatch.setattr("rfstudio.forest.probabilities.deal_folds", lambda *_: np.arange(300) % 5)
    means, other = judged_means(fit, Progress(), 1), fit.dataset.target.copy()
    other[1] = 1
    before, after = (
        calibrate(data, fit.oob, means, 50, Progress()).judged[:, 1]
        for data in (fit.dataset, replace(fit.dataset, target=other))
    )
    assert np.array_equal(before == after, np.arange(300) % 5 == 1)


def test_noise_gets_no_ranking_from_its_calibration():
    areas = [
        judged(analyse(recipes.rare(np.random.default_rng(seed), 0), PROBABILITIES)).auc.value
        for seed in range(8)
    ]
    assert np.mean(areas) < 0.52


@pytest.fixture(scope="module")
def rare():
    return analyse(recipes.rare(np.random.default_rng(0)), ACCURACY, LINEAR)


def test_the_figures_are_the_usual_ones(rare):
    accuracy, is_yes = rare[ACCURACY], rare.dataset.target == 1
    scores, ranked = accuracy.probabilities[:, 1], accuracy.ranking[:, 1]
    assert accuracy.auc.value == pytest.approx(metrics.roc_auc_score(is_yes, ranked))
    assert accuracy.auc.value > accuracy.auc_of_votes.value
    assert measure_brier(accuracy).value == pytest.approx(metrics.brier_score_loss(is_yes, scores))
    (right, alarms), (missed, found) = metrics.confusion_matrix(is_yes, ranked >= 0.1)
    expected = [
        found / (found + missed),
        right / (right + alarms),
        found / (found + alarms),
        right / (right + missed),
    ]
    assert threshold_table(accuracy, 1, 0.1).frame["Value"].tolist() == pytest.approx(expected)
    curve = trace_decisions(accuracy, 1)
    is_called, odds = scores >= curve.thresholds[20], curve.thresholds[20] / (1 - curve.thresholds[20])
    assert curve.benefit[20] == pytest.approx(
        np.mean(is_called & is_yes) - odds * np.mean(is_called & ~is_yes)
    )
    bins = calibration_bins(accuracy, 1)
    assert bins["rows"] @ bins[["observed", "predicted"]].to_numpy() == pytest.approx(
        [is_yes.sum(), scores.sum()]
    )


def test_sweeps_and_tuning_of_a_rare_class_go_by_the_verdicts_auc(rare):
    sweep, tuning = (try_out(rare, each, Progress(), 1).result for each in (sweep_of(Swept.P), TUNING))
    assert sweep.points[1].error == tuning.default.error == pytest.approx(1 - rare[ACCURACY].auc.value)


def test_the_linear_models_equal_scikit_learns():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 4)) + 1
    y, classes = x[:, 0] + rng.normal(size=200), (x[:, :3] + rng.normal(size=(200, 3))).argmax(axis=1)
    weights = rng.uniform(0.2, 2, 200)
    ridge, logistic = Ridge(x, y, weights), Logistic(x, classes, 3, weights)
    for model in (ridge, logistic):
        model.fit(10, Progress())
    assert ridge.predict(x)[:, 0] == pytest.approx(linear_model.Ridge(10).fit(x, y, weights).predict(x))
    expected = linear_model.LogisticRegression(C=0.1).fit(x, classes, weights).predict_proba(x)
    assert logistic.predict(x) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("has_classes", [False, True])
def test_the_verdict_says_when_a_linear_model_does_as_well(has_classes):
    rng = np.random.default_rng(0)
    frame = numbers(rng.normal(size=(500, 4)))

    def said(y):
        y = y + 0.5 * rng.normal(size=500)
        return verdict(analyse(frame.assign(y=labels(y > 0) if has_classes else y), LINEAR))

    assert said(frame["x0"] + frame["x1"]).also.startswith("A linear model does ")
    curved = said(2 * frame["x0"] * frame["x1"])
    assert not curved.also and "A linear model, for comparison" in curved.detail


def test_a_linear_model_that_is_a_tenth_ahead_within_the_limits_may_be_better(rare):
    forest = rare[ACCURACY]
    own = forest.figure

    def said(error):
        return tell_linear(replace(rare[LINEAR], figure=replace(own, error=error), auc=None), forest)

    assert own.low < 0.89 * own.error
    assert said(0.91 * own.error).startswith("A linear model does as well: ")
    assert said(0.89 * own.error).startswith("A linear model does as well, or better: ")
    assert said(0.99 * own.low).startswith("A linear model does better: ")


def test_the_linear_model_is_judged_on_new_subjects_too():
    rng = np.random.default_rng(0)
    own = np.repeat(np.arange(40), 8)
    frame = numbers(rng.normal(size=(40, 60))[own] + 0.1 * rng.normal(size=(320, 60)))
    assert analyse(frame.assign(mouse_id=own, y=labels(own % 2)), LINEAR)[LINEAR].error > 0.3


def predicted(frame, fresh, level=0.9):
    study = recipes.plan(frame).with_new_file(NewFile(Table("new.csv", fresh.drop(columns="y"))))
    return complete(study.with_level(level), PREDICTIONS, n_trees=100)[PREDICTIONS]


@pytest.mark.parametrize("level", [0.8, 0.9])
def test_intervals_fit_the_row(level):
    rng = np.random.default_rng(0)
    frame = numbers(rng.normal(size=(6000, 3)))
    frame["y"] = np.exp(frame["x0"] + 0.6 * rng.normal(size=6000))
    found, actual = predicted(frame[:2000], frame[2000:], level), frame["y"][2000:].to_numpy()
    (lower, upper), fifths = found.limits, np.array_split(np.argsort(found.predicted), 5)
    is_covered = (lower <= actual) & (actual <= upper)
    assert [is_covered[each].mean() for each in fifths] == pytest.approx([level] * 5, abs=0.6 * (1 - level))
    assert (upper - lower)[fifths[-1]].mean() > 5 * (upper - lower)[fifths[0]].mean()
    assert lower.min() >= 0 and np.mean(upper - found.predicted > found.predicted - lower) > 0.9


def test_an_interval_widens_with_the_noise_at_the_same_prediction():
    rng = np.random.default_rng(0)
    frame = numbers(rng.random((3000, 3)))
    is_noisy = (frame["x1"] > 0.5).to_numpy()
    frame["y"] = 10 * frame["x0"] + np.where(is_noisy, 3, 0.5) * rng.normal(size=3000)
    widths = np.diff(predicted(frame[:1500], frame[1500:]).limits, axis=0)[0]
    assert widths[is_noisy[1500:]].mean() > 1.8 * widths[~is_noisy[1500:]].mean()


def test_plausible_classes_cover_a_rare_class():
    fresh = pd.concat(
        [recipes.rare(np.random.default_rng(seed)) for seed in range(10, 14)], ignore_index=True
    )
    is_yes = (fresh["y"] == "yes").to_numpy()
    sets = [predicted(recipes.rare(np.random.default_rng(seed)), fresh).is_plausible for seed in range(4)]
    assert np.mean([each[is_yes, 1] for each in sets]) >= 0.85
    assert np.mean([each[~is_yes, 0] for each in sets]) >= 0.85 > np.mean([each[~is_yes, 1] for each in sets])
