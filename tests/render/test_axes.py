import numpy as np
import pytest
from PySide6.QtGui import QFont

from rfstudio.present.blocks import PlotChart, Series
from rfstudio.render import theme
from rfstudio.render.axes import Axis
from rfstudio.render.images import draw_chart
from rfstudio.render.plot import PlotView


def plot(x_label="", y_label="", **more):
    return PlotChart("Plot", "", "", x_label, y_label, [Series("", np.arange(2.0), np.arange(2.0))], **more)


@pytest.mark.parametrize(
    ("values", "step", "expected"),
    [
        ([1.7e12, 1.70002e12], 2e7, ["1.7e+12", "1.70002e+12"]),
        ([1, 1.0000001], 1e-7, ["1", "1.0000001"]),
        ([0, 5e-10, 1.5e-9], 5e-10, ["0", "5e-10", "1.5e-09"]),
        ([0, 5e6], 5e6, ["0", "5M"]),
        ([1000, 1000.5], 0.5, ["1,000.0", "1,000.5"]),
    ],
)
def test_numbers_have_the_digits_that_tell_them_apart(values, step, expected):
    assert Axis("bottom", QFont()).tickStrings(values, 1, step) == expected


@pytest.mark.parametrize(("low", "high"), [(1.7e12, 1.7001e12), (1, 1.000001), (-1e-5, 1e-5), (0, 100)])
def test_numbers_do_not_touch(low, high):
    axis = Axis("bottom", QFont())
    for size in range(300, 900, 20):
        ((step, values),) = axis.tickValues(low, high, size)
        widest = max(map(axis.metrics.horizontalAdvance, axis.tickStrings(values, 1, step)))
        assert widest < size * step / (high - low)


def test_a_long_title_stays_inside_and_is_on_one_line_again_when_there_is_room(qtbot):
    title = "The vote for a class with a remarkably long name, in the long run (%)"
    qtbot.addWidget(view := PlotView())
    view.resize(260, 200)
    view.show()
    view.show_chart(plot(title, title))
    view.grab()
    across, up = view.x_axis.label, view.y_axis.label
    assert 0 <= across.sceneBoundingRect().left() < across.sceneBoundingRect().right() <= 260
    assert 0 <= up.sceneBoundingRect().top() < up.sceneBoundingRect().bottom() <= 200
    for label in (across, up):
        first, second = label.toPlainText().strip().splitlines()
        assert first.startswith("The vote") and second.endswith("(%)")
    view.resize(900, 900)
    qtbot.waitUntil(lambda: [across.toPlainText().strip(), up.toPlainText().strip()] == [title, title])


def test_names_have_no_specks_for_ticks():
    image = draw_chart(plot(x_names=["", ""])).image()
    left, right = image.width() // 5, image.width() - 1
    foot = range(image.height() * 91 // 100, image.height())
    colours = {image.pixelColor(x, y).name() for x in range(left, right) for y in foot}
    assert colours == {theme.LIGHT.surface}


@pytest.mark.parametrize("side", ["left", "bottom"])
def test_a_short_axis_still_has_two_numbers(side):
    axis, random = Axis(side, QFont()), np.random.default_rng(0)
    for low, length in random.random((200, 2)):
        ((_, values),) = axis.tickValues(low, low + length, 70 if side == "left" else 200)
        assert len(values) >= 2
