"""Controls and messages of the pages that depend on what was done before."""

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QLabel

from rfstudio.data.new_rows import NewFile
from rfstudio.data.table import Table


def test_the_top_features_can_be_kept_again_and_again(app, tmp_path):
    values = np.random.default_rng(0).normal(size=(150, 24))
    pd.DataFrame(values).add_prefix("x").assign(y=values[:, :3].sum(axis=1)).round(1).to_csv(
        tmp_path / "t.csv", index=False
    )
    app.drop(tmp_path / "t.csv")
    app.type_at_once("Trees (L) as a number", 20)
    app.settle()
    page = app.page("Importance", "Ranking")
    counts = []
    while page.keep.isVisible():
        app.click("Keep only the top")
        app.settle()
        counts.append(app.study.dataset.n_features)
        assert len(counts) < 5
    assert counts == [20, 10, 5, 2]


def test_a_feature_is_not_offered_as_its_own_partner(app):
    app.example("Iris")
    page = app.page("Importance", "Effects")
    first, second, *_ = app.study.dataset.schema.feature_names
    page.show_effect(first)
    assert page.partner.findText(first) < 0
    app.choose("Together with", second)
    page.show_effect(second)
    assert page.partner.value is None
    assert page.partner.findText(second) < 0 < page.partner.findText(first)


def test_a_selection_says_why_it_is_out_of_date(app):
    app.example("Iris")
    part = app.page("Tune", "Select features")
    app.click("Select features")
    app.settle()
    app.page("Importance")
    app.click("Keep only the top")
    app.settle()
    app.page("Tune", "Select features")
    assert any("The features have changed" in each.text() for each in part.chart.findChildren(QLabel))


def test_a_note_has_room_for_the_value_that_it_is_about(app, tmp_path):
    frame = pd.DataFrame(
        {"Neighbourhood": ["Old Town", "Harbour"] * 30, "y": np.arange(60) % 2 * 9.5 + np.arange(60)}
    )
    frame.to_csv(tmp_path / "old.csv", index=False)
    app.open(tmp_path / "old.csv")
    new = NewFile(Table("new", frame.assign(Neighbourhood="Newtown upon Sea")))
    app.window.state.apply(lambda study: study.with_new_file(new))
    page = app.page("Predictions")
    app.settle()
    view = page.table.view
    place = list(view.rows.frame).index("Note")
    assert "Newtown upon Sea" in view.rows.text(0, place)
    assert view.columnWidth(place) >= view.sizeHintForColumn(place)
