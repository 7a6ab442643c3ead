import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, r2_score, roc_auc_score

from rfstudio.__main__ import main
from rfstudio.analyses.accuracy.judgement import judged
from rfstudio.analyses.accuracy.present import mistakes_chart
from rfstudio.analyses.calibration.compute import measure_brier
from rfstudio.analyses.predictions.intervals import predict_limits
from rfstudio.analyses.registry import IMPORTANCE, LINEAR, TEST
from rfstudio.analyses.roc.present import threshold_table
from rfstudio.cli.terminal import print_notices
from rfstudio.data.notices import Change, Notice, Offer
from rfstudio.estimators import ForestClassifier, ForestRegressor
from rfstudio.forest.nodes import times_drawn
from rfstudio.forest.settings import Settings
from rfstudio.forest.training import Trainer
from rfstudio.report.export import summary
from rfstudio.steps import Logarithm
from rfstudio.tasks.follow_up import as_target, discordance, estimate_incidence
from tests.design.recipes import analyse, plan


def two_regions(n=500, seed=0):
    """In the heavy rows y follows a, and in the light ones b. No feature tells which is which."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n, 3)), columns=list("abc"))
    is_heavy = rng.random(n) < 0.3
    return frame.assign(
        w=np.where(is_heavy, 30.0, 1.0), y=np.where(is_heavy, frame["a"], frame["b"]) + rng.normal(size=n) / 4
    )


def test_the_figures_for_numbers_equal_a_direct_calculation():
    frame = two_regions()
    study = analyse(frame, IMPORTANCE, LINEAR, weight="w", n_trees=60)
    found, predicted, y, w = summary(study), study.fit.oob.predicted, frame["y"], frame["w"]
    assert found["error"] == pytest.approx(np.average((predicted - y) ** 2, weights=w) ** 0.5)
    assert found["r_squared"] == pytest.approx(r2_score(y, predicted, sample_weight=w))
    assert found["baseline_error"] == pytest.approx(np.cov(y, aweights=w, ddof=0) ** 0.5)
    a, b, _ = study[IMPORTANCE].mda.mean
    plain_a, plain_b, _ = analyse(frame.drop(columns="w"), IMPORTANCE, n_trees=60)[IMPORTANCE].mda.mean
    assert a > 5 * b and plain_b > plain_a and found["linear_error"] < 0.6 * found["baseline_error"]


def test_the_figures_for_classes_equal_a_direct_calculation():
    frame = two_regions().assign(y=lambda each: np.where(each["y"] > 0.3, "yes", "no"))
    study = analyse(frame, TEST, weight="w", n_trees=60, held_out=0.2)
    accuracy, found = judged(study), summary(study)
    y, w = (frame[name].to_numpy()[study.dataset.rows] for name in "yw")
    is_yes = y == "yes"
    assert found["class_shares"]["yes"] == pytest.approx(np.average(is_yes, weights=w))
    assert found["error"] == pytest.approx(np.average(accuracy.votes.predicted != is_yes, weights=w))
    assert found["auc"] == pytest.approx(roc_auc_score(is_yes, accuracy.ranked_scores[:, 1], sample_weight=w))
    assert measure_brier(accuracy).value == pytest.approx(
        brier_score_loss(is_yes, accuracy.scores[:, 1], sample_weight=w)
    )
    held = frame.iloc[study.dataset.held_out]
    assert found["test_error"] == pytest.approx(
        np.average(study[TEST].votes.predicted != (held["y"] == "yes"), weights=held["w"])
    )


def test_weights_undo_a_case_control_sample_in_the_probabilities():
    rng = np.random.default_rng(0)
    is_case = np.arange(800) % 2 == 0
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=800) + is_case,
            "w": np.where(is_case, 1, 19),
            "y": np.where(is_case, "ill", "well"),
        }
    )
    accuracy = judged(analyse(frame, weight="w", n_trees=100))
    assert np.average(accuracy.probabilities[:, 0], weights=frame["w"]) == pytest.approx(0.05, abs=0.01)


def test_the_interval_covers_the_weighted_error_of_fresh_rows():
    fresh, n_covering = two_regions(4000, 99), 0
    for seed in range(20):
        study = analyse(two_regions(200, seed), weight="w", n_trees=30)
        misses = study.fit.forest.predict(fresh[list("abc")].to_numpy()).predicted - fresh["y"]
        low, high = judged(study).interval
        n_covering += low <= np.average(misses**2, weights=fresh["w"]) ** 0.5 <= high
    assert n_covering >= 17


def test_draws_follow_the_weights_and_every_row_is_as_often_out_of_bag():
    frame = two_regions(200)
    frame.loc[0, "w"] = 300
    weighted, plain = (
        plan(frame, ignored=frozenset(() if each else "w"), weight=each).dataset for each in ("w", None)
    )
    fit, even = (Trainer(each, 1).train(Settings(400)) for each in (weighted, plain))
    assert fit.oob.n_voters.tolist() == even.oob.n_voters.tolist()
    draws = np.concatenate([times_drawn(each.members.draws) for each in fit.tree_batches]).mean(axis=0)
    for weight in (1, 30, 300):
        assert draws[frame["w"] == weight].mean() == pytest.approx(weight / frame["w"].mean(), rel=0.12)
    assert Trainer(weighted, 2).train(Settings(400)).curve.sums.tobytes() == fit.curve.sums.tobytes()


def test_negative_and_missing_weights_get_a_sentence():
    frame = two_regions(50)
    assert (
        "“w” is negative in 1 row, first in row 4"
        in plan(frame.assign(w=frame["w"].mask(frame.index == 3, -1.5)), weight="w").plan.problem
    )
    study = plan(frame.assign(w=frame["w"].mask(frame.index < 3)), weight="w")
    assert study.dataset.n_rows == 47 and any(
        "is missing in 3 rows" in each.text for each in study.plan.notices
    )


def test_whole_weights_in_survival_count_like_repeated_rows():
    rng = np.random.default_rng(0)
    target, scores, weights = (
        as_target(rng.integers(1, 20, 60), rng.integers(3, size=60)),
        rng.normal(size=60),
        rng.integers(1, 4, 60),
    )
    assert estimate_incidence(target, 1.0 * weights).risk == pytest.approx(
        estimate_incidence(target.repeat(weights)).risk
    )
    assert np.average(discordance(scores, target, 1.0 * weights), weights=weights) == pytest.approx(
        discordance(scores.repeat(weights), target.repeat(weights)).mean()
    )


def test_the_estimators_take_sample_weight():
    frame = two_regions(300)
    x, y = frame[list("abc")], frame["y"]

    def fitted(weights, kind=ForestRegressor, target=y):
        return kind(30, random_state=0).fit(x, target, sample_weight=weights)

    assert fitted(np.full(300, 0.7)).predict(x).tolist() == fitted(None).predict(x).tolist()
    assert fitted(frame["w"]).feature_importances_.argmax() == 0
    assert set(fitted(1.0 * (y > 0), ForestClassifier, y > 0).predict(x)) == {True}
    with pytest.raises(ValueError, match="negative weight"):
        fitted(y)


def test_the_command_line_weighs_rows(tmp_path, capsys):
    two_regions().to_csv(tmp_path / "t.csv", index=False)
    main(["analyze", str(tmp_path / "t.csv"), *["--target", "y", "--weight", "w", "--trees", "20", "--json"]])
    out, err = capsys.readouterr()
    assert json.loads(out)["weight"] == "w" and "omit --weight" in err


@pytest.mark.parametrize("change", Change)
def test_every_offer_has_a_flag(change, capsys):
    steps = dict.fromkeys((Change.ADD_STEP, Change.REMOVE_STEP), Logarithm("x"))
    value = {Change.READ_FILE: ("transpose", True), **steps}.get(change, "v")
    print_notices([Notice("code", "Text.", offers=(Offer("Do", change, value, ("x",)),))])
    assert "--" in capsys.readouterr().err


def case_control(weight, seed=0):
    is_case = np.arange(400) % 2 == 0
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(400, 4)), columns=list("abcd"))
    return frame.assign(
        a=frame["a"] + is_case, w=np.where(is_case, 1.0, weight), y=np.where(is_case, "ill", "well")
    )


def test_the_sensitivity_is_as_certain_as_its_own_rows_make_it():
    table = threshold_table(judged(analyse(case_control(19), weight="w", n_trees=100)), 0, 0.05).frame
    low, high = (float(each.rstrip("%")) for each in table["95% interval"][0].split(" to "))
    assert table["Rows"][0].endswith("of 200") and high - low < 25


def test_a_very_light_class_is_still_learnt():
    aucs = [summary(analyse(case_control(999, seed), weight="w", n_trees=200))["auc"] for seed in range(3)]
    assert np.mean(aucs) > 0.65


def test_misses_and_prediction_intervals_are_those_of_the_weighted_rows():
    rng = np.random.default_rng(0)
    is_heavy, a = rng.random(600) < 0.2, rng.normal(size=600)
    noise = np.where(is_heavy, 3, 0.3) * rng.normal(size=600)
    frame = pd.DataFrame(
        {"a": a, "b": rng.normal(size=600), "w": np.where(is_heavy, 30.0, 1), "y": a + noise}
    )
    accuracy = judged(analyse(frame, weight="w", n_trees=60))
    (actual, predicted), spread = accuracy.pairs, np.ones(600)
    lower, upper = predict_limits(accuracy, spread, predicted, spread, 0.9)
    is_covered = (lower <= actual) & (actual <= upper)
    assert np.average(is_covered, weights=frame["w"]) == pytest.approx(0.9, abs=0.03)
    half = float(re.search(r"within ([\d.]+),", mistakes_chart(accuracy).sentence)[1])
    assert np.average(abs(actual - predicted) <= half, weights=frame["w"]) == pytest.approx(0.5, abs=0.02)
