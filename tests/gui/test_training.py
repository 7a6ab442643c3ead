import gc
import weakref

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QSlider

from rfstudio.examples import EXAMPLES
from rfstudio.forest import budget, training
from rfstudio.forest.oob import OobCurve
from rfstudio.forest.settings import Settings
from rfstudio.forest.training import Trainer
from rfstudio.forest.tree_batch import Grower
from rfstudio.gui import study_controller
from rfstudio.present import blocks
from rfstudio.render import scatter
from rfstudio.study.computation import Draft
from rfstudio.tasks import Regression
from tests.gui.driver import LEFT


@pytest.fixture
def grown(monkeypatch):
    """The numbers of the trees that are grown."""
    numbers, grow = [], Grower.grow
    monkeypatch.setattr(Grower, "grow", lambda *given: (numbers.extend(given[1]), grow(*given))[1])
    return numbers


def test_lowering_l_grows_nothing_and_raising_it_only_the_rest(app, grown):
    app.example("Iris")
    whole = app.study.fit.curve.error
    grown.clear()
    slider = app.find(QSlider, "Trees (L)")
    app.qtbot.keyClick(slider, Qt.Key.Key_Left)
    app.settle()
    assert grown == []
    assert app.space.overview.curve.block.line.values.tolist() == (100 * whole[:400]).tolist()
    app.qtbot.keyClick(slider, Qt.Key.Key_Right)
    app.qtbot.keyClick(slider, Qt.Key.Key_Right)
    app.settle()
    assert sorted(grown) == list(range(500, 600))
    assert app.space.overview.curve.block.earlier == []


def test_dragging_p_regrows_and_keeps_the_earlier_curve(app):
    app.example("Penguins")
    before = app.space.overview.curve.block.line.values
    slider = app.find(QSlider, "Features per node (p)")
    handle, middle = 8 + (slider.width() - 16) // 6, slider.height() // 2
    app.qtbot.mousePress(slider, LEFT, pos=QPoint(handle, middle))
    app.qtbot.mouseMove(slider, QPoint(slider.width(), middle))
    app.qtbot.mouseRelease(slider, LEFT, pos=QPoint(slider.width(), middle))
    app.settle()
    chart = app.space.overview.curve.block
    assert (chart.line.label, [run.label for run in chart.earlier]) == ("p = 7", ["p = 2"])
    assert chart.earlier[0].values.tolist() == before.tolist()
    assert app.study.fit.oob_error == Trainer(app.study.dataset).train(Settings(500, 7)).oob_error


def test_presets_seed_and_number_boxes_reach_the_forest(app):
    app.example("Digits", 37)
    app.click("The binary logarithm of the number of features per node")
    app.type("Seed", 5)
    app.settle()
    fit = app.study.fit
    assert (fit.n_trees, fit.rules.features_per_node, fit.rules.seed) == (37, 6, 5)
    assert app.space.controls.tried.box.value() == 6


def test_unticking_features_retrains_and_keeps_p_in_range(app):
    app.example("Iris")
    app.type("Features per node (p) as a number", 4)
    app.settle()
    app.tick("petal width (cm)")
    app.settle()
    assert "petal width (cm)" not in app.space.overview.importance.block.names
    assert app.study.fit.rules.features_per_node == 3
    assert app.space.overview.curve.block.earlier[-1].label == "p = 4, with petal width (cm)"
    app.click("Use no listed feature")
    app.settle()
    assert "no usable feature" in app.space.verdict.detail.text()
    app.click("Use all listed features")
    app.settle()
    assert app.study.fit.dataset.n_features == 4


def test_another_target_changes_the_task_and_drops_earlier_curves(app):
    app.example("Penguins")
    app.choose("Column to predict", "body_mass_g")
    app.settle()
    assert "regression" in app.space.controls.task.currentText()
    assert app.space.overview.mistakes.title.text() == "Predicted against actual"
    assert app.space.overview.curve.block.earlier == []
    assert app.space.account.text().startswith("342 of 344 rows (2 without a target)")


def test_a_notice_offers_the_other_task(app):
    app.example("Digits", 20)
    app.click("Treat as a quantity")
    app.settle()
    assert app.study.fit.dataset.n_classes == 0
    app.space.controls.target.activated.emit(app.space.controls.target.currentIndex())
    assert app.study.choices.task is Regression


def test_a_draft_from_a_job_that_is_ahead_of_the_window_is_not_taken_for_the_curve(app, gate):
    app.click("Iris example")
    app.wait(lambda: app.window.state and len(app.window.state.growing or ()))
    state = app.window.state
    state.training.progress.publish(Draft(None, None))
    state._show_growth()
    assert isinstance(state.growing, OobCurve) and state.draft is None
    gate.set()
    app.settle()


def test_no_role_is_offered_once_another_table_has_cleared_the_selection(app):
    app.example("Penguins", 20)
    app.select_column("island")
    page = app.space.data
    assert any(action.isEnabled() and action.text() == "Group" for action in page.roles.actions())
    page.reset()
    assert not [action.text() for action in page.roles.actions() if action.text() and action.isEnabled()]


def test_the_curve_grows_and_stop_keeps_the_trees_so_far(app, gate):
    app.click("Iris example")
    app.wait_for_growth()
    app.wait(lambda: app.window.status.activity.text() == "Growing 64 of 500 trees")
    app.click("Stop")
    app.settle()
    overview = app.space.overview
    assert len(overview.curve.block.line.values) == app.study.fit.n_trees == 64
    assert app.notices[0] == "Stopped at 64 of 500 trees. Train grows the rest."
    assert overview.mistakes.is_current
    assert "Train" in overview.map.veil.text()
    assert overview.map.veil.isVisible()

    gate.set()
    app.click("Train")
    app.settle()
    assert not any("Stopped" in text for text in app.notices)
    assert all(card.is_current for card in app.cards())
    assert np.array_equal(app.study.fit.curve.error, Trainer(app.study.dataset).train(Settings()).curve.error)


def test_a_stopped_forest_can_be_adopted(app, gate):
    app.click("Iris example")
    app.wait(lambda: app.window.status.activity.text() == "Growing 64 of 500 trees")
    app.qtbot.keyClick(app.window, Qt.Key.Key_Escape)
    app.settle()
    app.click("Settle for 64 trees")
    app.settle()
    assert app.space.controls.trees.box.value() == 64
    assert all(card.is_current for card in app.cards())


def test_results_of_other_settings_are_dimmed_until_replaced(app, gate):
    gate.set()
    app.example("Iris")
    gate.clear()
    app.click("One feature per node")
    app.wait_for_growth()
    app.wait(
        lambda: app.space.overview.map.veil.isVisible() and "Growing" in app.space.verdict.headline.text()
    )
    assert [card.is_current for card in app.cards()] == [True, False, False, False]
    gate.set()
    app.settle()
    assert not any(card.veil.isVisible() for card in app.cards())


def test_swapping_the_table_mid_run_shows_only_the_new_one(app, gate):
    app.click("Iris example")
    app.wait_for_growth()
    app.drop(EXAMPLES[3].path)
    app.wait(lambda: app.study.table.name == "diabetes.csv")
    gate.set()
    app.settle()
    assert app.study.fit.dataset.task.target == "progression"
    assert app.space.overview.curve.block.earlier == []
    assert len(app.space.overview.map.block.x) == 442


def test_closing_mid_run_ends_the_work(app, gate):
    app.click("Iris example")
    app.wait_for_growth()
    progress = app.window.state.training.progress
    assert app.window.close()
    assert progress.cancelled
    app.qtbot.wait(20)
    assert app.study.fit is None


def test_long_training_shows_its_estimate_and_waits(app, monkeypatch):
    monkeypatch.setattr(training, "_SECONDS_BEFORE_ESTIMATE", 0)
    monkeypatch.setattr(study_controller, "PATIENCE_SECONDS", 0)
    app.example("Digits")
    assert app.space.verdict.headline.text().startswith("Growing 500 trees will take about")
    assert app.study.fit is None
    app.click("Train")
    app.settle()
    assert app.study.fit.n_trees == 500


def test_running_out_of_memory_is_a_message(app, monkeypatch):
    app.example("Iris")

    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(Grower, "grow", exhausted)
    app.type("Seed", 1)
    app.settle()
    assert "not enough memory" in app.window.banner.message.text()
    assert app.space.controls.train.isEnabled()


def test_train_takes_a_number_that_was_typed_but_not_entered(app, gate):
    app.click("Iris example")
    app.wait_for_growth()
    app.click("Stop")
    app.settle()
    box = app.space.controls.trees.box
    box.setFocus()
    box.selectAll()
    app.qtbot.keyClicks(box, "50")
    app.click("Train")
    app.settle()
    assert app.study.fit.n_trees == 50


def test_an_identifier_comes_back_only_on_purpose_and_with_a_warning(app, tmp_path):
    (tmp_path / "t.csv").write_text(
        "id,x,y\n" + "".join(f"{i},{i * 7 % 11},{'ab'[i // 50]}\n" for i in range(100))
    )
    app.open(tmp_path / "t.csv")
    for link in ("Use no listed feature", "Use all listed features"):
        app.click(link)
        app.settle()
    assert app.study.plan.roles.features == ("x",)
    app.click("Use it")
    app.settle()
    assert any(text.startswith("“id” looks like a row identifier but is in use") for text in app.notices)
    app.click("Leave it out")
    app.settle()
    assert app.study.plan.roles.features == ("x",)


def test_hidden_pages_do_not_keep_an_old_forest_alive(app):
    app.example("Diabetes")
    for title in ("Map", "Error", "Importance", "Overview"):
        app.page(title)
    old = weakref.ref(app.study.fit)
    app.type("Seed", 1)
    app.settle()
    gc.collect()
    assert old() is None


def test_a_forest_that_would_not_fit_is_refused_with_advice_and_a_smaller_one_grows(app, monkeypatch):
    app.example("Digits")
    monkeypatch.setattr(budget, "free_memory", lambda: 60_000_000)
    app.type("Trees (L) as a number", 5000)
    app.settle()
    assert app.space.verdict.headline.text() == "This forest would not fit in memory."
    assert "60 MB is free. Ask for" in app.space.verdict.detail.text()
    app.type("Trees (L) as a number", 600)
    app.settle()
    assert app.study.fit.n_trees == 600


def test_a_crowded_map_draws_a_stated_sample_and_a_loop_still_selects_every_row_in_it(app, monkeypatch):
    for module in (blocks, scatter):
        monkeypatch.setattr(module, "MAX_POINTS", 40)
    app.example("Iris")
    card = app.space.overview.map
    assert card.block.sentence.startswith("Drawn: a random 40 of 150 points.")
    assert len(card.view._drawn) == 40
    (left, right), (bottom, top) = np.array(card.view.plot.viewRange()) * 0.98
    app.lasso(card, [(left, bottom), (right, bottom), (right, top), (left, top)])
    assert len(app.window.state.selection.rows) == 150


def test_an_earlier_single_tree_is_a_level_line_across_the_curve(app):
    app.example("Iris")
    app.type("Trees (L) as a number", 1)
    app.settle()
    app.window.state.change_settings(n_trees=80, features_per_node=4)
    app.settle()
    lines = [
        item.getData() for item in app.space.overview.curve.view.plot.addedItems if hasattr(item, "getData")
    ]
    assert any(
        x[-1] == 80 and set(y) == {app.space.overview.curve.block.earlier[0].values[0]} for x, y in lines
    )
