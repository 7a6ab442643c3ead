import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

from rfstudio.analyses.sweep import compute as sweep
from rfstudio.analyses.sweep.compute import Swept
from rfstudio.analyses.sweep.declaration import sweep_of
from rfstudio.analyses.tuning.declaration import TUNING
from rfstudio.report.methods import describe_methods


def test_automatic_trees_stop_at_convergence_and_the_slider_takes_over(app):
    app.example("Penguins")
    app.type("Trees (L) as a number", 20)
    part = app.page("Tune", "How many trees?")
    app.settle()
    assert "steadier" in app.space.verdict.detail.text()
    app.click("Choose L for me")
    app.settle()
    assert app.space.controls.trees.box.value() == app.study.fit.n_trees
    assert app.study.fit.n_trees in (200, 400, 800)
    assert "has converged" in app.space.verdict.detail.text()
    assert part.noise.block.series[0].y[-1] <= part.noise.block.marks[0].value
    app.type("Trees (L) as a number", 77)
    app.settle()
    assert (app.study.fit.n_trees, app.space.controls.auto.isChecked()) == (77, False)


@pytest.mark.parametrize(
    ("setting", "name", "value"),
    [
        ("Features per node (p)", "features_per_node", 3),
        ("Greatest depth", "max_depth", 3),
        ("Sample size", "sample_size", 0.2),
    ],
)
def test_a_click_on_a_sweep_adopts_the_value_and_gets_its_error(app, setting, name, value):
    app.example("Iris")
    card = app.page("Tune", "Sweep").error
    app.choose("Setting to sweep", setting)
    app.click("Sweep")
    app.settle()
    error = card.block.series[0].y[2]
    app.click_plot(card, 2, error)
    app.settle()
    assert getattr(app.study.fit.settings, name) == value
    assert 100 * app.study.fit.oob_error == error
    assert card.is_current and card.block.series[1].x.tolist() == [2]
    app.type("Seed", 1)
    app.settle()
    assert not card.is_current


def test_a_sweep_by_folds_says_so(app):
    app.example("Diabetes", 20)
    card = app.page("Tune", "Sweep").error
    app.choose("Judge by", "3-fold CV")
    app.click("Sweep")
    app.settle()
    assert card.block.y_label == "CV RMSE"
    assert 50 < card.block.series[0].y.min() < 65


def test_stop_keeps_the_points_so_far(app, monkeypatch):
    measure, calls = sweep.measure_diversity, []

    def held(fit, progress):
        calls.append(None)
        while len(calls) > 2:
            progress.check()
        return measure(fit, progress)

    monkeypatch.setattr(sweep, "measure_diversity", held)
    app.example("Iris")
    card = app.page("Tune", "Sweep").error
    app.click("Sweep")
    app.wait(lambda: card.is_current and len(card.block.series[0].y) == 2)
    app.qtbot.keyClick(app.window, Qt.Key.Key_Escape)
    app.settle()
    assert len(app.study.finding(sweep_of(Swept.P)).points) == 2
    assert "so far" in card.sentence.text()


def test_auto_tune_sets_its_winner(app, tmp_path):
    values = np.random.default_rng(0).normal(size=(300, 30))
    pd.DataFrame(values).add_prefix("x").assign(y=values[:, :6].sum(axis=1) > 0).to_csv(
        tmp_path / "t.csv", index=False
    )
    app.open(tmp_path / "t.csv")
    before, part = app.study.fit.oob_error, app.page("Tune", "Auto-tune")
    app.click("Auto-tune")
    app.settle()
    tuning = app.study.finding(TUNING)
    assert app.study.fit.oob_error == tuning.best.error < before - 0.05
    assert "slightly optimistic" in app.space.verdict.also.text()
    app.click_row(part.table.view, tuning.candidates.index(tuning.default))
    app.settle()
    assert app.study.fit.oob_error == before


def test_boruta_keeps_the_signals_and_brings_the_rest_back(app, tmp_path):
    values = np.random.default_rng(0).normal(size=(200, 8))
    pd.DataFrame(values).add_prefix("x").assign(y=values[:, 2] + values[:, 5] > 0).to_csv(
        tmp_path / "t.csv", index=False
    )
    app.open(tmp_path / "t.csv")
    part = app.page("Tune", "Select features")
    app.click("Select features")
    app.settle()
    app.click("Keep only the confirmed ones")
    app.settle()
    assert app.study.dataset.schema.feature_names == ["x2", "x5"]
    assert part.chart.is_current and len(part.chart.block.names) == 8
    assert part.table.block.frame["MDA"].tolist() == part.chart.block.values.tolist()
    methods = describe_methods(app.study).paragraph
    assert methods.count("Boruta") == 1 and "excluded" not in methods
    app.page("Error")
    app.judge_on("10% held out")
    app.settle()
    assert (
        app.notices[0].startswith("Boruta left out 6") and "The test rows had a say in it" in app.notices[0]
    )
    app.judge_on("Random rows")
    app.settle()
    app.page("Tune", "Select features")
    app.click("Bring the others back")
    app.settle()
    assert app.study.dataset.n_features == 8


def test_the_few_features_in_use_can_be_listed_alone(app, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 20))).add_prefix("x")
    frame.assign(y=frame["x7"] > 0).to_csv(tmp_path / "t.csv", index=False)
    app.open(tmp_path / "t.csv")
    features, unused = app.space.controls.features, tuple(frame.columns.drop(["x7", "x19"]))
    assert not features.only_used.isVisible()
    app.window.state.ignore_columns(unused)
    app.settle()
    app.check("Only those in use")
    assert features.ticks.names == ["x7", "x19"]
    app.window.state.use_all(unused)
    app.settle()
    assert len(features.ticks.names) == 20 and not features.only_used.isChecked()


def test_the_history_returns_to_a_run_with_its_features(app):
    app.example("Penguins")
    first = app.study.fit.curve.error
    app.tick("island")
    app.settle()
    app.type("Features per node (p) as a number", 5)
    app.settle()
    app.type("Trees (L) as a number", 30)
    app.settle()
    part = app.page("Tune", "History")
    assert part.table.block.frame[["Run", "L", "p"]].to_numpy().tolist() == [
        [3, 30, 5],
        [2, 500, 2],
        [1, 500, 2],
    ]
    assert part.table.block.frame["Other settings"].tolist() == [
        "defaults",
        "defaults",
        "with island",
    ]
    assert [line.label for line in part.curves.block.earlier] == ["Run 1", "Run 2"]
    app.click_row(part.table.view, 2)
    app.settle()
    assert np.array_equal(app.study.fit.curve.error, first)
    assert part.table.sentence.text().startswith("Run 1 is shown.")
