import numpy as np
import pandas as pd
from PySide6.QtCore import Qt

from tests.gui.driver import LEFT
from tests.preparing.test_logged_target import COUNTS

CONTROL = Qt.KeyboardModifier.ControlModifier


def add(app, dialog):
    app.click("Add the step", dialog)
    app.settle()


def test_steps_are_chosen_by_pointing_listed_undone_and_saved(app, restart, tmp_path):
    app.example("Penguins")
    raw, tabs = app.study.table.frame, app.space.tabs.y()
    dialog = app.prepare("body_mass_g", "Keep rows…")
    app.write("Value", "heavy", dialog)
    assert not dialog.apply.isEnabled() and "not a number" in dialog.outcome.text()
    app.write("Value", "3,500", dialog)
    assert f"{(raw['body_mass_g'] >= 3500).sum()} of 344 rows" in dialog.outcome.text()
    add(app, dialog)
    dialog = app.prepare("species", "Merge")
    app.click_item(dialog.list, "Adelie")
    app.click_item(dialog.list, "Chinstrap", CONTROL)
    app.type("New name", "Small", dialog)
    app.click_item(dialog.list, "Gentoo")
    app.click("Move up", dialog)
    add(app, dialog)
    dialog = app.prepare("bill_length_mm", "New column")
    app.choose("Other column", "bill_depth_mm", dialog)
    app.write("Name of the new column", "shape", dialog)
    add(app, dialog)
    add(app, app.prepare("flipper_length_mm", "Cut"))
    dialog = app.prepare("body_mass_g", "Name and unit")
    app.write("Name", "Mass", dialog)
    app.write("Unit", "g", dialog)
    add(app, dialog)
    app.prepare("body_mass_g", "Take the logarithm")
    app.settle()
    schema, page = app.study.dataset.schema, app.space.data
    assert schema.task.classes == ("Gentoo", "Small") and {"shape", "log(Mass in g)"} <= set(
        schema.feature_titles
    )
    assert len(page.steps.texts) == 7 and app.space.tabs.y() == tabs
    assert page.rows.rows.headerData(2, Qt.Orientation.Vertical) == str(
        raw.index[raw["body_mass_g"] >= 3500][2] + 1
    )
    error = app.study.fit.oob.predicted
    app.click("Remove step 1")
    app.settle()
    assert app.study.dataset.n_rows == 344
    app.press("Ctrl+Z")
    app.settle()
    app.save(tmp_path / "p.rfstudio")
    other = restart()
    other.open(tmp_path / "p.rfstudio")
    assert other.page("Data").steps.texts == page.steps.texts and np.array_equal(
        other.study.fit.oob.predicted, error
    )
    assert not other.window.isWindowModified()


def test_a_legend_entry_selects_its_class_which_can_then_be_kept(app):
    app.example("Iris")
    view = app.space.overview.map.view
    box = next(box for box, entry in view.legend._placed if entry.text == "virginica")
    app.qtbot.mouseClick(
        view.canvas.viewport(), LEFT, pos=view.canvas.mapFromScene(view.legend.mapToScene(box.center()))
    )
    assert app.window.state.selection.rows.tolist() == list(range(100, 150))
    app.window.state.selection.select(range(50, 150))
    app.page("Data")
    app.pick_from_menu("Prepare", "Keep only the selected")
    app.settle()
    assert app.study.dataset.task.classes == ("versicolor", "virginica") and not len(
        app.window.state.selection.rows
    )
    app.click_row(app.space.data.rows, 0)
    app.settle()
    assert app.space.side.heading.text() == "Row 51"
    app.click("Leave the selected rows out of training")
    app.settle()
    assert app.study.choices.rows_left_out == {50} and app.study.dataset.row_numbers[0] == 52


def test_a_column_becomes_the_weight_by_its_role(app, tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"x": rng.normal(size=80), "n": rng.uniform(1, 9, 80), "y": rng.choice(["a", "b"], 80)}
    )
    frame.to_csv(tmp_path / "t.csv", index=False)
    app.open(tmp_path / "t.csv")
    app.select_column("n")
    app.pick_from_menu("Role of the selected columns", "Weight")
    app.settle()
    assert app.study.dataset.schema.columns == ["x"] and "weighted by “n”" in app.space.verdict.text
    app.page("Error")
    app.settle()
    shares = next(card.block.frame for card in app.cards() if card.block.title == "Each class")[
        "Weighted share"
    ]
    assert np.allclose(shares, frame.groupby("y")["n"].sum() / frame["n"].sum())


def test_the_list_of_features_outlasts_a_column_whose_step_is_removed(app):
    app.example("Penguins")
    dialog = app.prepare("bill_length_mm", "New column")
    app.choose("Other column", "bill_depth_mm", dialog)
    app.write("Name of the new column", "shape", dialog)
    add(app, dialog)
    ticks, state = app.space.controls.features.ticks, app.window.state
    state.study = state.study.inputs()  # as between a new reading of the table and its plan
    assert ticks.index(ticks.names.index("shape")).data() == "shape"


def test_a_skewed_target_is_logged_in_one_click_and_its_curve_starts_anew(app, tmp_path):
    COUNTS.to_csv(tmp_path / "counts.csv", index=False)
    app.open(tmp_path / "counts.csv")
    app.type("Seed", 1)
    app.settle()
    assert len(app.study.earlier_runs) == 1
    app.click("Take the logarithm")
    app.settle()
    assert app.study.dataset.task.log_offset == 1 and not app.study.earlier_runs
    app.press("Ctrl+Z")
    app.settle()
    assert app.study.dataset.task.log_offset is None and len(app.study.earlier_runs) == 1
