"""Words stay whole, and what must be told apart can be."""

from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF, QSize
from PySide6.QtGui import QColor, QFont, QFontMetrics
from PySide6.QtWidgets import QApplication

from rfstudio.present.blocks import BarChart, Frame, GridChart, Panel, PlotChart, Scale, ScatterChart, Series
from rfstudio.render import theme
from rfstudio.render.bars import BarView
from rfstudio.render.colouring import style_points
from rfstudio.render.figure import FigurePanel, compose
from rfstudio.render.images import Look, draw_chart
from rfstudio.render.lettering import wrapped
from rfstudio.render.pens import contrast, ink_on, rgb
from rfstudio.render.scatter import ScatterView
from rfstudio.study.publishing import FigureStyle, Wording

LONG = "Rise in the Brier score when the feature is shuffled (× 100) ± SE"
X = np.arange(3.0)
POINTS = ScatterChart(
    "Map",
    "",
    "",
    frame=Frame.MAP,
    x_label="",
    y_label=LONG,
    x=X,
    y=X,
    colouring=Scale(LONG, X, str),
    describe_point=str,
    rows=np.arange(3),
)
SURVIVAL = PlotChart(
    "Survival",
    "",
    "",
    "",
    "",
    [Series(f"{name} risk", X, X) for name in ("Low", "Middle", "High")],
    at_risk=[X] * 3,
)


def texts(picture):
    return [
        each.text.strip() for each in ElementTree.fromstring(picture.svg).iterfind(".//{*}text") if each.text
    ]


def test_narrow_panels_keep_every_word_of_their_titles():
    bars = BarChart("Bars", "", "", x_label=LONG, names=list("abc"), values=X, errors=None)
    panels = [FigurePanel(chart) for chart in (SURVIVAL, bars, POINTS)]
    figure = compose(panels, FigureStyle(n_columns=3), {panels[0].key: Wording(LONG)})
    written = [text for picture, _ in figure.parts for text in texts(picture)]
    assert " ".join(written).count(LONG) == 4
    heading = "Number at risk (low, middle, high)"
    assert heading not in written and set(heading.split()) <= set(" ".join(written).split())


@pytest.mark.parametrize("text", [LONG, "x" * 90, "長" * 40, "🌲" * 30])
def test_wrapped_lines_fit_and_lose_nothing(text):
    metrics = QFontMetrics(QFont())
    lines = wrapped(text, metrics, 150, 20)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert max(map(metrics.horizontalAdvance, lines)) <= 151


def test_the_numbers_at_risk_have_a_heading_in_a_low_chart():
    assert "At risk" in texts(draw_chart(SURVIVAL, look=Look(QSize(400, 140))))


def test_crowded_levels_take_turns_on_two_lines():
    days = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
    x = (np.arange(7) + 0.5) / 7
    chart = GridChart("Effects", "", "", "", [Panel("day", x, x, (x, x), days, True)], (0, 1), str)
    width = 6 * QFontMetrics(QFont()).horizontalAdvance("Wednesday")
    assert set(days) <= set(texts(draw_chart(chart, look=Look(QSize(width, 200)))))


def test_bars_whose_names_would_touch_get_a_scroll_bar(qtbot):
    qtbot.addWidget(view := BarView())
    view.resize(400, 400)
    view.show()
    view.show_chart(
        BarChart("Bars", "", "", x_label="Rise", names=list("abcdefghi"), values=np.ones(9), errors=None)
    )
    view.resize(400, 150)
    view.grab()
    assert view.plot.height() / len(view.shown) > view.y_axis.metrics.height()
    assert view.scroll_bar.isVisible() and view.scroll_bar.width()


def test_the_ring_under_the_pointer_goes_with_the_pointer(qtbot):
    qtbot.addWidget(view := ScatterView())
    view.show()
    view.show_chart(POINTS)
    view.describe(POINTS, QPointF(1, 1))
    assert len(view._ring.data) == 1
    QApplication.sendEvent(view.canvas.viewport(), QEvent(QEvent.Type.Leave))
    assert not len(view._ring.data)


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK], ids=["light", "dark"])
def test_colours_stand_apart(colours):
    for first, second in combinations(map(colours.class_colour, range(10)), 2):
        assert np.linalg.norm(rgb(first) - rgb(second)) > 40
    with theme.using(colours):
        for fill in map(QColor, (colours.mistake, colours.series, colours.window)):
            assert contrast(ink_on(fill), fill) >= 3.5
        assert contrast(QColor(style_points(POINTS)[1][0].colour), QColor(colours.surface)) >= 3
