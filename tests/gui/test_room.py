"""A small window has little room: what matters stays whole, and what is empty gives way."""

import pandas as pd
import pytest

from rfstudio.analyses.accuracy.verdict import Verdict
from rfstudio.examples import EXAMPLES
from rfstudio.gui.manual.window import Manual
from rfstudio.gui.widgets.caption import Caption
from rfstudio.gui.widgets.table import FrameView


def test_captions_stay_whole_beside_the_side_panel(app):
    app.example("Iris")
    app.window.state.selection.select([3])
    app.settle()
    captions = [card.sentence for card in app.cards()]
    assert max(len(caption.lines) for caption in captions) > 1
    for caption in captions:
        assert caption.is_whole
        assert caption.height() >= len(caption.lines) * caption.fontMetrics().height()


@pytest.mark.parametrize("text", ["word " * 60, "🌲" * 200, "x" * 300])
def test_a_long_caption_is_elided_and_a_shorter_one_does_not_move_the_chart(qtbot, text):
    qtbot.addWidget(caption := Caption())
    caption.resize(200, 50)
    caption.say(text)
    height = caption.sizeHint().height()
    assert len(caption.lines) == 2 and text.startswith(caption.lines[0]) and not caption.is_whole
    caption.say("Short.")
    assert (caption.lines, caption.sizeHint().height()) == (["Short."], height)


def test_cards_with_nothing_to_show_give_way(app):
    app.example("Diabetes")
    for part in ("Fill gaps", "New rows"):
        app.page("Cases", part)
        app.settle()
        assert len(app.cards()) == 1


def test_filled_columns_come_first_on_screen_only(app):
    app.example("Penguins")
    card = app.page("Cases", "Fill gaps").table
    app.click("Fill gaps")
    app.settle()
    names, header = list(card.block.frame), card.view.horizontalHeader()
    assert [names[header.logicalIndex(place)] for place in range(6)] == ["Row", *card.block.highlights]
    assert names[1:] == list(app.study.table.frame)


def test_a_clusters_line_is_marked_while_its_rows_are_the_selection(app):
    app.example("Iris")
    card = app.page("Map", "Clusters").table
    app.settle()
    app.click_row(card.view, 1)
    assert card.view.rows.marked.nonzero()[0].tolist() == [1]
    app.settle()
    app.click("Clear the selection")
    assert not card.view.rows.marked.any() and not card.view.selectedIndexes()


def test_a_column_is_wide_enough_for_its_names_and_for_classes_that_come_late(app):
    app.example("Iris")
    table = app.page("Trees").rows.view
    width = table.columnWidth(list(table.rows.frame).index("Actual"))
    assert width > table.fontMetrics().horizontalAdvance(" versicolor ") + 8
    columns = app.page("Data").columns
    assert columns.columnWidth(0) > columns.fontMetrics().horizontalAdvance(" sepal length (cm) ") + 8


def test_long_class_names_give_way_before_a_column_is_pushed_out_of_sight(app, tmp_path):
    frame = pd.read_csv(EXAMPLES[0].path)
    frame["species"] = "A flower of the genus Iris, of the kind " + frame["species"]
    frame.to_csv(tmp_path / "t.csv", index=False)
    app.open(tmp_path / "t.csv")
    table = app.page("Cases", "Outliers").doubtful
    app.settle()
    assert table.view.rows.rowCount() and table.view.horizontalScrollBar().maximum() == 0


def test_the_manual_leaves_room_for_its_title_bar(app):
    app.press("F1")
    manual = app.window.findChild(Manual)
    assert manual.height() + 30 <= manual.screen().availableSize().height()


def test_the_matrix_names_each_class_though_they_differ_in_size(app, tmp_path):
    frame = pd.read_csv(EXAMPLES[1].path)
    frame["species"] += " penguin (Pygoscelis, of the Palmer Archipelago)"
    frame.to_csv(tmp_path / "t.csv", index=False)
    app.open(tmp_path / "t.csv")
    card = app.page("Map", "Matrix").matrix
    app.settle()
    axis = card.view.x_axis
    ((_, places),) = axis.tickValues(*axis.range, axis.width())
    assert len(places) == 3


def test_a_long_verdict_gets_more_lines_and_keeps_them_until_another_table(app):
    app.example("Iris")
    panel, top = app.space.verdict, app.space.tabs.y()
    panel._say(Verdict("Right.", "A detail. " * 20, "A caveat. " * 20))
    app.wait(lambda: app.space.tabs.y() > top)
    assert panel.also.is_whole and panel.detail.is_whole and panel.detail.isVisible()
    height = panel.height()
    app.type("Seed", 1)
    app.settle()
    assert "caveat" not in panel.text and panel.height() == height
    app.open(EXAMPLES[0].path)
    assert app.space.tabs.y() == top


def test_a_table_that_scrolls_anyway_keeps_its_names_whole(qtbot):
    qtbot.addWidget(table := FrameView("Classes"))
    table.resize(300, 200)
    table.show_frame(pd.DataFrame({"Class": ["Remain Outside"]} | {f"Number {n}": [n] for n in range(9)}))
    assert table.columnWidth(0) > table.fontMetrics().horizontalAdvance(" Remain Outside ") + 8
