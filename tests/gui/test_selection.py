import threading

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt

from rfstudio.analyses.outliers.declaration import OUTLIERS
from rfstudio.data.notices import Notice
from rfstudio.examples import EXAMPLES
from rfstudio.gui.panels import selection as panel
from tests.gui.driver import LEFT

SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def iris(app):
    app.example("Iris")
    return app


def selected(app):
    return app.window.state.selection.rows.tolist()


def around(chart, rows):
    x, y = chart.x[rows], chart.y[rows]
    left, right, low, high = x.min() - 0.02, x.max() + 0.02, y.min() - 0.02, y.max() + 0.02
    return [(left, low), (left, high), (right, high), (right, low)]


def test_a_lasso_reaches_the_tables_the_matrix_and_the_panel(iris):
    card = iris.page("Map", "Points").map
    iris.lasso(card, around(card.block, slice(50)))
    iris.settle()
    assert selected(iris) == list(range(50))
    group = iris.space.side.group
    assert group.summary.text() == "50 of “setosa”. 0 predicted wrongly."
    assert group.traits[0][0].text().startswith("low petal")
    assert np.flatnonzero(iris.page("Data").rows.rows.marked).tolist() == list(range(50))
    assert iris.page("Cases", "Rows").table.view.rows.marked.sum() == 50
    iris.choose("Show", "Selected")
    assert len(iris.cards()[0].block.frame) == 50
    assert iris.page("Overview").mistakes.view._counts.selected.tolist() == [[50, 0, 0], [0, 0, 0], [0, 0, 0]]
    assert iris.window.width() == 1280


def test_sorted_table_rows_reach_the_map(iris):
    table = iris.page("Data").rows
    iris.qtbot.mouseClick(table.horizontalHeader().viewport(), LEFT, pos=QPoint(30, 5))
    assert selected(iris) == []
    iris.click_row(table, 0)
    iris.click_row(table, 3, SHIFT)
    assert selected(iris) == [8, 13, 38, 42]
    card = iris.page("Map", "Points").map
    assert sorted(card.view._marks[-1].getData()[0]) == sorted(card.block.x[[8, 13, 38, 42]])


def test_a_click_tells_of_one_row_and_leads_on_to_its_neighbours(iris):
    card = iris.page("Map", "Points").map
    points = np.c_[card.block.x, card.block.y]
    row = np.sort(np.linalg.norm(points[:, None] - points, axis=2), axis=1)[:, 1].argmax()
    iris.click_plot(card, *points[row])
    iris.settle()
    side, values = iris.space.side, iris.study.dataset.values
    assert side.heading.text() == f"Row {row + 1}"
    assert side.row.votes.votes[0][2] == iris.study.fit.oob.shares[row].max()
    iris._click_tab(side.row.bar, "Values")
    assert side.row.values.rows.text(0, 1) == f"{values[row, 0]:g}"
    assert float(side.row.standing.text().split()[-1]) > 0
    distances = np.linalg.norm((values - values[row]) / values.std(axis=0), axis=1)
    assert [each.row for each in side.row.story.by_distance] == np.argsort(distances)[1:6].tolist()
    nearest = side.row.story.by_proximity[0].row
    iris._click_tab(side.row.bar, "Nearest")
    iris.click("Nearest row 1 in the forest")
    assert selected(iris) == [nearest]
    iris.click_plot(card, *points[row], SHIFT)
    assert selected(iris) == sorted([nearest, row])
    corner = card.view.plot.viewRect()
    iris.click_plot(card, corner.left() + 0.01, corner.top() + 0.01)
    assert not side.isVisible()


def test_a_confusion_cell_selects_its_rows(iris):
    iris.click_plot(iris.space.overview.mistakes, 2, 1)
    fit = iris.study.fit
    assert (
        selected(iris) == np.flatnonzero((fit.dataset.target == 1) & (fit.oob.predicted == 2)).tolist() != []
    )


def test_rows_are_left_out_stay_on_the_map_and_come_back(iris):
    before = iris.study.fit.curve.error
    iris.click_plot(iris.space.overview.mistakes, 2, 1)
    rows = selected(iris)
    iris.click("Leave the selected rows out of training")
    iris.settle()
    assert not set(rows) & set(iris.study.dataset.rows)
    assert f"({len(rows)} left out)" in iris.space.account.text()
    chart = iris.space.overview.map.block
    assert np.flatnonzero(chart.hollow).tolist() == rows and np.isfinite(chart.x).all()
    iris.click("Bring the selected rows back")
    iris.settle()
    assert np.array_equal(iris.study.fit.curve.error, before)


def test_selected_rows_are_exported_but_never_over_the_table(app, tmp_path):
    source = tmp_path / "t.csv"
    source.write_bytes(EXAMPLES[1].path.read_bytes())
    app.open(source)
    app.click_plot(app.space.overview.mistakes, 2, 2)
    app.click("Export the selected rows")
    app.answer_file_dialog(tmp_path / "some.csv")
    app.settle()
    expected = pd.read_csv(source).iloc[selected(app)].reset_index(drop=True)
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "some.csv").drop(columns="row"), expected, check_dtype=False
    )
    app.window.state.writer.write(source, lambda path, _: path.write_text("gone"))
    app.settle()
    assert "would overwrite" in app.window.banner.message.text()
    assert source.read_bytes() == EXAMPLES[1].path.read_bytes()


def test_ctrl_adds_and_removes_lines_beside_a_selection_made_elsewhere(iris):
    iris.window.state.selection.select([1, 2])
    table = iris.page("Data").rows
    for line, expected in ((6, [1, 2, 6]), (1, [2, 6]), (6, [2])):
        iris.click_row(table, line, Qt.KeyboardModifier.ControlModifier)
        assert selected(iris) == expected


def test_leaving_out_a_row_keeps_the_test_rows(iris):
    iris.page("Error")
    iris.judge_on("20% held out")
    iris.settle()
    before = iris.study.dataset
    iris.window.state.selection.select(before.rows[:1])
    iris.click("Leave the selected rows out of training")
    iris.settle()
    assert (iris.study.dataset.n_rows, iris.study.dataset.held_out.tolist()) == (
        119,
        before.held_out.tolist(),
    )


def test_a_column_named_like_one_of_ours_is_shown_as_it_is(app, tmp_path):
    frame = pd.DataFrame(
        {"Margin": ["wide", "thin"] * 15, "Votes": np.arange(30) % 7 + 1070, "y": np.arange(30) / 7}
    )
    frame.to_csv(tmp_path / "t.csv", index=False)
    app.open(tmp_path / "t.csv")
    model = app.page("Cases", "Rows").table.view.rows
    assert [model.text(0, model.columnCount() - back) for back in (2, 1)] == ["wide", "1070"]


def test_another_table_clears_the_selection(iris):
    iris.click_plot(iris.space.overview.mistakes, 2, 2)
    iris.open(EXAMPLES[3].path)
    assert (selected(iris), iris.space.side.isVisible()) == ([], False)


def test_notices_are_whole_again_when_their_lines_stop_wrapping(iris):
    iris.window.state.receive(EXAMPLES[0].path)
    iris.settle()
    notices = iris.space.predict.notices
    notices.show_notices([Notice("a", "word " * 28), Notice("b", "word " * 27)])
    iris.window.resize(1000, 700)
    iris.qtbot.waitUntil(lambda: notices.height() > 4 * notices.fontMetrics().height())  # two lines each
    wrapped = notices.height()
    iris.window.resize(1900, 700)
    iris.qtbot.waitUntil(lambda: wrapped > notices.height() == notices.widget().height())


def test_the_page_makes_room_for_the_panel_and_takes_it_back(iris):
    tabs, side = iris.space.tabs, iris.space.side
    whole = tabs.width()
    iris.window.state.selection.select([3])
    iris.settle()
    assert side.isVisible() and tabs.geometry().right() < side.x()
    iris.click("Clear the selection")
    assert tabs.width() == whole


def test_a_click_on_a_long_table_does_not_start_the_search_for_outliers(iris, monkeypatch):
    monkeypatch.setattr("rfstudio.report.selection._MAX_ROWS_SCORED_UNASKED", 100)
    iris.window.state.selection.select([3])
    iris.settle()
    iris.settle()
    assert OUTLIERS not in iris.study.results
    assert iris.space.side.row.standing.text() == "Outlier score: see Cases › Outliers"
    iris.page("Cases", "Outliers")
    iris.settle()
    assert np.isfinite(float(iris.space.side.row.standing.text().split()[-1]))


def test_a_slow_answer_does_not_leave_another_rows_under_the_heading(iris, monkeypatch):
    side, may_answer, tell_row = iris.space.side, threading.Event(), panel.stories.tell_row
    iris.window.state.selection.select([3])
    iris.settle()
    monkeypatch.setattr(panel.stories, "tell_row", lambda *args: may_answer.wait(10) and tell_row(*args))
    iris.window.state.selection.select([120])
    iris.qtbot.waitUntil(side.waiting.isVisible)
    assert (side.heading.text(), side.waiting.text()) == ("Row 121", "Working…")
    may_answer.set()
    iris.settle()
    assert side.row.isVisible() and "virginica" in side.row.outcome.text()
