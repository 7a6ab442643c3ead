"""What is said of features, rows and clusters, on made-up tables with a known truth."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine

from rfstudio.analyses.boruta.compute import Decision, select_features
from rfstudio.analyses.effects.declaration import effect_of
from rfstudio.analyses.effects.present import effect_chart
from rfstudio.analyses.importance.declaration import important_features, keeping_top
from rfstudio.analyses.importance.present import importance_chart
from rfstudio.analyses.mislabelled.present import doubtful_frame
from rfstudio.analyses.novelty.scores import NEW_ROW_SCORES
from rfstudio.analyses.outliers.present import outliers_frame
from rfstudio.analyses.outliers.typos import lie_apart
from rfstudio.analyses.proximity_map.declaration import MAP
from rfstudio.analyses.proximity_map.present import map_chart
from rfstudio.analyses.registry import CHANCE, CLUSTERS, IMPORTANCE, MISLABELLED, OUTLIERS
from rfstudio.data.new_rows import NewFile
from rfstudio.data.reading import open_table
from rfstudio.data.table import Table
from rfstudio.examples import EXAMPLES
from rfstudio.forest.settings import Settings
from rfstudio.tasks import Unsupervised
from tests import tables
from tests.design import recipes
from tests.design.recipes import analyse, complete, labels, numbers


def one_real(seed, has_classes, correlation=0.0):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(200, 10))
    values[:, 1:] = np.sqrt(1 - correlation) * values[:, 1:] + np.sqrt(correlation) * rng.normal(
        size=(200, 1)
    )
    y = values[:, 0] + 0.7 * rng.normal(size=200)
    return numbers(values).assign(y=labels(y > 0) if has_classes else y)


def test_the_real_feature_is_always_named_and_noise_seldom():
    named = [
        important_features(
            analyse(one_real(seed, seed % 2, seed // 2 % 2 * 0.6), IMPORTANCE, CHANCE, n_trees=200)
        )
        for seed in range(20)
    ]
    assert all(each[:1] == [0] for each in named)
    assert np.mean([len(each) > 1 for each in named]) <= 0.1


def test_the_sentence_waits_for_the_level_of_chance_which_the_chart_then_shows():
    study = analyse(one_real(0, False), IMPORTANCE)
    assert "x0" not in importance_chart(study, study[IMPORTANCE]).sentence
    chart = importance_chart(study := complete(study, CHANCE), study[IMPORTANCE])
    assert chart.sentence == "“x0” matters most. No other beats chance."
    assert chart.values[1] < chart.mark.value < chart.values[0]


def test_noise_that_was_selected_beside_a_real_feature_is_not_named():
    rng = np.random.default_rng(0)
    frame = numbers(rng.normal(size=(120, 150)))
    study = analyse(
        frame.assign(y=labels(frame["x0"] + 0.5 * rng.normal(size=120) > 0)), IMPORTANCE, n_trees=300
    )
    assert important_features(complete(keeping_top(study, 6), IMPORTANCE, CHANCE)) == [0]


def test_importance_sees_a_rare_class():
    study = analyse(recipes.rare(np.random.default_rng(0)), IMPORTANCE, CHANCE, n_trees=200)
    found = study[IMPORTANCE]
    assert found.mda.mean == pytest.approx(found.class_mda.mean.mean(axis=1), abs=0.005)
    assert important_features(study)[0] == 0


@pytest.mark.parametrize(("n_features", "correlation"), [(200, 0), (9, 0.7)])
def test_boruta_seldom_confirms_noise(n_features, correlation):
    confirming = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        values = np.sqrt(1 - correlation) * rng.normal(size=(60, n_features)) + np.sqrt(
            correlation
        ) * rng.normal(size=(60, 1))
        data = (
            tables.dataset(values, rng.normal(size=60))
            if correlation
            else tables.dataset(values, np.arange(60) % 2, 2)
        )
        confirming.append(Decision.CONFIRMED in select_features(data, Settings(), n_threads=1).decisions)
    assert np.mean(confirming) <= 0.1


def effect_in(frame, name):
    study = analyse(frame, effect_of(name))
    effect = study[effect_of(name)]
    return np.polyfit(effect.grid, effect.mean[:, -1], 1)[0], effect, effect_chart(study, effect).sentence


@pytest.mark.parametrize("seed", range(3))
def test_a_slope_has_its_size_within_its_band_and_noise_gets_no_story(seed):
    rng = np.random.default_rng(seed)
    frame = numbers(rng.normal(size=(500, 5)))
    frame["y"] = frame["x0"] + frame["x1"] + 0.5 * rng.normal(size=500)
    slope, effect, sentence = effect_in(frame, "x0")
    assert 0.85 <= slope <= 1.1 and " rises from " in sentence
    low, high = (limit[:, 0] for limit in effect.band)
    assert np.mean((low < effect.grid) & (effect.grid < high)) >= 0.8 and np.median(high - low) < 0.7
    assert effect_in(frame, "x4")[2] == "“x4” does not clearly beat chance, so this may be noise."


@pytest.mark.parametrize("seed", range(3))
def test_a_falling_effect_beside_a_rising_twin_is_not_shown_as_rising(seed):
    rng = np.random.default_rng(seed)
    frame = numbers(rng.normal(size=(1000, 5)))
    frame["x1"] = 0.9 * frame["x0"] + np.sqrt(0.19) * frame["x1"]
    slope, _, sentence = effect_in(
        frame.assign(y=frame["x0"] - 0.3 * frame["x1"] + 0.5 * rng.normal(size=1000)), "x1"
    )
    assert slope < 0 and "rises" not in sentence


def test_a_treatment_keeps_its_size_among_stronger_features_and_the_level_is_the_table_s():
    found = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        frame = numbers(rng.normal(size=(500, 6))).assign(treated=rng.integers(2, size=500))
        frame["y"] = frame.sum(axis=1) + rng.normal(size=500)
        slope, effect, _ = effect_in(frame, "treated")
        assert effect.mean[:, 0] @ effect.counts / 500 == pytest.approx(frame["y"].mean(), abs=0.1)
        found.append([slope, effect_in(frame, "x0")[0]])
    assert np.mean(found, axis=0) == pytest.approx([1, 1], abs=0.15)


def test_an_effect_on_a_class_is_on_its_probability_even_with_balance():
    rng = np.random.default_rng(0)
    frame = numbers(rng.random((3000, 5)))
    frame["y"] = labels(rng.random(3000) < 0.4 * frame["x0"])
    effect = complete(recipes.plan(frame), effect_of("x0"), n_trees=100, balance=True)[effect_of("x0")]
    assert np.polyfit(effect.grid, effect.mean[:, 1], 1) == pytest.approx([0.4, 0], abs=0.06)


def labelled(load):
    values, target = load(return_X_y=True)
    return numbers(values).assign(y=pd.Categorical(target))


def outliers_in(frame):
    study = analyse(frame, OUTLIERS, n_trees=500)
    return outliers_frame(study, study[OUTLIERS]).query("outlier")


@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_clean_tables_have_few_outliers(load):
    assert len(outliers_in(frame := labelled(load))) <= 0.03 * len(frame)


@pytest.mark.parametrize("unit", ["of the target", "of the noise"])
@pytest.mark.parametrize("is_skewed", [False, True])
def test_typos_in_the_target_and_in_cells_are_found_and_named(unit, is_skewed):
    rng = np.random.default_rng(1)
    frame = numbers(rng.normal(size=(400, 4)))
    y = 10 + 2 * frame["x0"] + frame["x1"] + rng.normal(size=400)
    frame["y"] = np.exp(y / 5) if is_skewed else y
    assert outliers_in(frame).empty
    deviation = frame["y"].std() if unit == "of the target" else frame["y"][:5] / 5 if is_skewed else 1
    frame.loc[:4, "y"] += 25 * deviation * np.array([1, -1, 1, 1, 1])
    frame.loc[[10, 11], "x2"] = 50
    found = outliers_in(frame).set_index("row")
    assert found["column"].to_dict() == dict.fromkeys(range(1, 6), "y") | {11: "x2", 12: "x2"}
    assert found["reason"][11].startswith("50, where the others run from -")


def test_a_rare_class_or_level_that_lies_apart_has_no_typos():
    rng = np.random.default_rng(0)
    frame = numbers(rng.normal(size=(400, 3))).assign(
        kind=labels(np.arange(400) % 50 == 1), y=labels(np.arange(400) % 40 == 0)
    )
    frame["x0"] += 40 * (np.arange(400) % 40 == 0)
    frame["x1"] += 40 * (np.arange(400) % 50 == 1)
    frame.loc[7, "x1"] = 40
    assert outliers_in(frame).query("column != ''")["row"].tolist() == [8]


def test_long_tails_counts_and_rare_flags_are_no_typos():
    rng = np.random.default_rng(0)
    columns = [
        *rng.lognormal(size=(50, 300)),
        *rng.lognormal(size=(50, 40)),
        *rng.standard_t(5, size=(50, 300)),
        *rng.poisson(0.1, size=(20, 300)),
        *(1000 * (rng.random((20, 300)) < 0.01)),
    ]
    assert np.mean([lie_apart(each.astype(float)).any() for each in columns]) <= 0.05
    assert np.flatnonzero(lie_apart(np.r_[55.0, rng.integers(1, 6, 100)])).tolist() == [0]


@pytest.mark.parametrize("balance", [False, True])
def test_a_rare_class_is_not_called_mislabelled(balance):
    study = recipes.plan(recipes.rare(np.random.default_rng(0)))
    assert len(doubtful_frame(complete(study, MISLABELLED, n_trees=200, balance=balance))) <= 3


def test_swapped_labels_are_found_in_a_rare_class_too():
    rng = np.random.default_rng(0)
    is_yes = np.arange(1000) % 12 == 0
    frame = numbers(rng.normal(size=(1000, 4)) + 3 * is_yes[:, None])
    is_yes[:4] ^= True
    found = set(doubtful_frame(analyse(frame.assign(y=labels(is_yes)), MISLABELLED))["row"])
    assert found >= {1, 2, 3, 4} and len(found) <= 5


def n_clusters(frame, target=None):
    choices = {"target": target} if target else {"target": None, "task": Unsupervised}
    return analyse(frame, CLUSTERS, n_trees=500, **choices)[CLUSTERS].clusters.n_clusters


def test_one_cloud_is_one_cluster():
    clouds = [
        0.6 * rng.normal(size=(200, 5)) + 0.8 * rng.normal(size=(200, 1))
        for rng in map(np.random.default_rng, range(10))
    ]
    assert sum(n_clusters(numbers(each)) == 1 for each in clouds) >= 9
    assert n_clusters(numbers(np.exp(clouds[0]))) == 1


def test_wine_and_penguins_keep_three_clusters():
    wine = labelled(load_wine)
    penguins = open_table(next(each.path for each in EXAMPLES if each.name == "Penguins")).frame
    assert n_clusters(wine, "y") == n_clusters(wine.drop(columns="y")) == 3
    assert n_clusters(penguins, "species") == n_clusters(penguins.drop(columns="species")) == 3


def test_a_weekly_cycle_beats_chance_and_a_drifting_bystander_does_not():
    dates = pd.Series(pd.date_range("2015-01-01", periods=700))
    frame = pd.DataFrame(
        {"date": dates, "y": 5 * (dates.dt.day_of_week >= 5) + np.random.default_rng(0).normal(size=700)}
    )
    frame["drift"] = np.random.default_rng(1).normal(size=len(frame)).cumsum()
    study = analyse(frame, IMPORTANCE, CHANCE)
    named = [study.dataset.schema.feature_names[each] for each in important_features(study)]
    assert named[0] == "date (weekday)" and "drift" not in named


def weekly(seed, n_days=730):
    """A strong weekly cycle and a weak feature, among noise that drifts."""
    rng = np.random.default_rng(seed)
    frame = recipes.drifting(rng, n_days + 30)[0].assign(weak=rng.normal(size=n_days + 30))
    frame["y"] += 5 * (frame["date"].dt.day_of_week > 4) + 0.8 * frame["weak"]
    return recipes.halves(frame, n_days)


@pytest.mark.parametrize("seed", range(3))
def test_a_strong_cycle_hides_no_weaker_feature_and_lets_no_noise_in(seed):
    study = analyse(weekly(seed)[0], IMPORTANCE, CHANCE, time="date")
    names = study.dataset.schema.feature_names
    assert [names[each] for each in important_features(study)] == ["date (weekday)", "weak"]


def test_weekdays_stay_in_their_order():
    study = analyse(weekly(0)[0], effect := effect_of("date (weekday)"), time="date")
    names = effect_chart(study, study[effect]).y_names
    assert "".join(name[:2] for name in names) in ("MoTuWeThFrSaSu", "SuSaFrThWeTuMo")


def test_the_rows_of_a_forecast_are_not_novel_for_being_later():
    frame, later = (each[["date", "y"]] for each in weekly(0))
    frame = frame[-250:]
    far = later[:1].assign(date=pd.Timestamp("2040-01-01"))
    study = recipes.plan(frame, time="date").with_new_file(NewFile(Table("new", pd.concat([later, far]))))
    is_novel = complete(study, NEW_ROW_SCORES, n_trees=30)[NEW_ROW_SCORES].novelty.is_novel
    assert is_novel[:-1].mean() < 0.2 and is_novel[-1]


@pytest.mark.parametrize(("gap", "start"), [(1, "and “x"), (4, "matters most, then “x1”.")])
def test_two_features_that_another_seed_might_swap_share_the_lead(gap, start):
    study = analyse(one_real(0, False).assign(y=lambda each: each.x0 + each.x1), IMPORTANCE, CHANCE)
    mda = study[IMPORTANCE].mda
    mean = np.r_[mda.mean[1] + gap * np.hypot(*mda.standard_error[:2]), mda.mean[1:]]
    sentence = importance_chart(study, replace(study[IMPORTANCE], mda=replace(mda, mean=mean))).sentence
    assert sentence.startswith(f"“x0” {start}") and ("matter most" in sentence) == (gap == 1)


def test_the_map_of_a_rare_class_is_told_by_that_class():
    study = analyse(recipes.rare(np.random.default_rng(0), shift=3), MAP)
    sentence = map_chart(study, study[MAP]).sentence
    here, by_chance = map(int, re.findall(r"(\d+)%", sentence))
    assert sentence.startswith("Outside the commonest class") and here > 50
    assert by_chance == pytest.approx(study.dataset.class_sizes.min() / 10, abs=1)
