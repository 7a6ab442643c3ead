"""What is recognised as survival, and what is then said, on tables with a known truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rfstudio.__main__ import main
from rfstudio.analyses.accuracy.judgement import PROBABILITIES, judged
from rfstudio.analyses.accuracy.verdict import verdict
from rfstudio.analyses.calibration.compute import measure_brier
from rfstudio.analyses.importance.declaration import important_features
from rfstudio.analyses.registry import ACCURACY, CHANCE, IMPORTANCE, LINEAR, RISKS
from rfstudio.analyses.survival.compute import horizon_bins
from rfstudio.data.roles import RequestedRoles
from rfstudio.study.pipeline import planned
from rfstudio.study.study import Study
from rfstudio.tasks import Survival
from tests.design.recipes import analyse, complete, plan, true_error
from tests.project.studies import pasted
from tests.survival.follow_ups import TASK, trial

FRAME = trial()


def opened(frame):
    return planned(Study(pasted(frame), RequestedRoles()))


@pytest.mark.parametrize(
    ("time", "status", "values"),
    [
        ("time", "status", (0, 1)),
        ("Time", "Status", (1, 2)),
        ("futime", "death", ("no", "yes")),
        ("OS_MONTHS", "OS_STATUS", ("0:LIVING", "1:DECEASED")),
        ("days", "cens", (0, 1)),
        ("days", "censored", (1, 0)),
        ("hours to failure", "outcome", ("running", "failed")),
    ],
)
def test_a_time_with_its_status_is_recognised(time, status, values):
    study = opened(
        FRAME.assign(status=np.take(values, FRAME["status"])).rename(columns={"time": time, "status": status})
    )
    assert study.dataset.target == pytest.approx(TASK.encode(FRAME))
    assert study.dataset.schema.feature_names == ["x0", "x1", "x2", "x3"]
    event = f"“{values[1]}”" if isinstance(values[1], str) else values[1]
    assert any(f"“{status}” = {event} (" in each.text for each in study.plan.notices)


def test_two_dates_give_the_time():
    days = np.rint(100 * FRAME["time"])
    entry = pd.Timestamp("2015-01-01") + pd.to_timedelta(
        np.random.default_rng(0).integers(900, size=400), "D"
    )
    study = opened(
        FRAME.drop(columns="time").assign(diagnosis=entry, last_contact=entry + pd.to_timedelta(days, "D"))
    )
    assert study.dataset.target.real.tolist() == days.tolist() and study.dataset.n_features == 4


@pytest.mark.parametrize(
    "change",
    [
        {"time": np.arange(400)},
        {"status": np.take(["single", "married"], FRAME["status"])},
        {"status": np.arange(400) % 40},
    ],
)
def test_other_times_and_statuses_are_no_survival(change):
    assert opened(FRAME.assign(**change)).task is not Survival


def test_negative_times_and_no_event_get_a_sentence():
    assert (
        "is negative in 1 row, first in row 3"
        in opened(FRAME.assign(time=FRAME["time"].mask(FRAME.index == 2, -1.5))).plan.problem
    )
    assert (
        "No row has the event"
        in plan(FRAME.assign(status=0), "time", task=Survival, status="status", event="1").plan.problem
    )


def test_the_stated_c_is_that_of_fresh_rows_and_noise_has_no_signal():
    studies = [analyse(trial(seed), target="time") for seed in range(6)]
    stated, true = np.mean(
        [(judged(each).error, true_error(each, trial(99, 3000))) for each in studies], axis=0
    )
    assert stated == pytest.approx(true, abs=0.015) and stated < 0.31
    noise = [judged(analyse(trial(seed, 150, effect=0), target="time")) for seed in range(20)]
    assert sum(each.beats_guessing for each in noise) <= 1


def test_the_verdict_has_cox_beside_it_and_only_the_real_feature_is_named():
    study = analyse(FRAME, LINEAR, IMPORTANCE, CHANCE, target="time")
    assert verdict(study).headline.startswith("C = 0.6") and "A Cox model does" in verdict(study).also
    assert important_features(study) == [0]


def test_with_a_competing_cause_the_risk_is_the_cumulative_incidence():
    frame = trial(n_rows=3000, other_rate=1)
    study = complete(
        plan(frame, "time", task=Survival, status="status", event="1"), ACCURACY, n_trees=60, horizon=1.5
    )
    rate, risks = np.exp(frame["x0"]), study[ACCURACY].risks[:, -1]
    true = rate / (rate + 1) * (1 - np.exp(-1.5 * (rate + 1)))
    assert risks.mean() == pytest.approx(true.mean(), abs=0.02) and np.abs(risks - true).mean() < 0.08


def test_the_command_line_writes_curves_and_predicts_from_a_project(tmp_path):
    FRAME.to_csv(table := tmp_path / "t.csv", index=False)
    flags = [
        "--target",
        "time",
        "--event",
        "status=1",
        "--horizon",
        "1",
        "--trees",
        "50",
        "--with",
        "survival-curves,calibration",
    ]
    assert (
        main(
            [
                "analyze",
                str(table),
                *flags,
                "--out",
                str(tmp_path / "o"),
                "--save",
                str(tmp_path / "p.rfstudio"),
            ]
        )
        == 0
    )
    curves, cases = (pd.read_csv(tmp_path / "o" / name) for name in ("survival_curves.csv", "cases.csv"))
    assert (
        curves.groupby("group")["at_risk"].max().sum() == 400
        and curves["survival"].between(curves["lower"], curves["upper"]).all()
    )
    assert main(["predict", str(tmp_path / "p.rfstudio"), str(table), "--out", str(tmp_path / "n.csv")]) == 0
    for found in (cases, pd.read_csv(tmp_path / "n.csv")):
        assert found["risk"].corr(1 - np.exp(-np.exp(FRAME["x0"]))) > 0.9
        assert ((found["median_time"] <= 1) == (found["risk"] >= 0.5)).all()


def wearing_out(seed=0):
    """Events come later than censoring does, so the times alone would suggest the opposite coding."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=400)
    time, limit = 100 * np.exp(-x / 3) * rng.weibull(3, 400), rng.uniform(0, 200, 400)
    return pd.DataFrame({"x": x, "time": np.minimum(time, limit)}), time < limit


@pytest.mark.parametrize(
    ("status", "values"),
    [
        ("censored", (1, 0)),
        ("cens", (1, 0)),
        ("censor", (0, 1)),
        ("CNSR", (1, 0)),
        ("relapse_free", (1, 0)),
        ("alive", (2, 1)),
        ("status", (-1, 1)),
        ("status", ("Alive", "DOD")),
        ("status", ("non-event", "event")),
    ],
)
def test_the_event_is_found_where_things_wear_out(status, values):
    frame, is_event = wearing_out()
    assert (
        opened(frame.assign(**{status: np.take(values, 1 * is_event)})).dataset.target.imag.tolist()
        == is_event.tolist()
    )


def test_dropouts_are_censored_and_other_causes_are_not_the_event():
    frame, _ = wearing_out()
    endings = ["Alive", "Dropout", "Dead of disease", "Dead of other causes", "Dead of other causes"]
    endpoint = opened(frame.assign(status=endings * 80)).plan.roles.endpoint
    assert (endpoint.event, endpoint.censored) == ("Dead of disease", ("Alive", "Dropout"))


def test_censored_rows_may_have_their_time_in_another_column_and_must_have_one():
    frame, is_event = wearing_out()
    time, status = frame.pop("time"), np.where(is_event, "Dead", "Alive")
    columns = {"days_to_death": time.where(is_event), "days_to_last_follow_up": time.mask(is_event)}
    for given in (columns, dict(reversed(columns.items()))):
        dataset = opened(frame.assign(**given, vital_status=status)).dataset
        assert dataset.target.real == pytest.approx(time) and dataset.schema.columns == ["x"]
    problem = opened(frame.assign(days_to_death=columns["days_to_death"], vital_status=status)).plan.problem
    assert "empty for most censored rows" in problem


def test_weekly_sales_with_holidays_are_no_survival():
    rng = np.random.default_rng(0)
    columns = {
        "week": rng.integers(1, 53, 200),
        "holiday_event": rng.integers(2, size=200),
        "sales": rng.normal(size=200),
    }
    assert opened(pd.DataFrame(columns)).plan.roles.target == "sales"


def test_the_brier_score_holds_at_the_end_of_a_study_and_the_horizon_makes_no_new_run():
    rng = np.random.default_rng(0)
    time = rng.exponential(80 * np.exp(x := rng.normal(size=300)))
    study = analyse(
        pd.DataFrame({"x": x, "time": np.minimum(time, 60), "status": 1 * (time < 60)}), target="time"
    )
    study = complete(study.with_settings(replace(study.settings, horizon=60.0)), RISKS)
    assert measure_brier(judged(study)).value == pytest.approx(
        np.mean((study[RISKS][:, -1] - (time < 60)) ** 2)
    )
    assert len(study.history) == 1


def test_without_a_judged_row_the_calibration_is_empty_yet_holds_numbers():
    accuracy = judged(analyse(FRAME, RISKS, PROBABILITIES, n_trees=1))
    bins = horizon_bins(
        replace(accuracy, votes=replace(accuracy.votes, n_voters=0 * accuracy.votes.n_voters))
    )
    assert bins.empty and {each.kind for each in bins.dtypes} == {"f", "i"}
