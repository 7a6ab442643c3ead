"""Draws a CurveChart."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPen
from PySide6.QtWidgets import QGraphicsPathItem

from rfstudio import words
from rfstudio.kernels.layout import Array
from rfstudio.present.blocks import CurveChart, Line
from rfstudio.render import theme
from rfstudio.render.chart import ChartView
from rfstudio.render.legend import Entry
from rfstudio.render.pens import line_pen

_POINTS_DRAWN = 250
_MAX_CLASS_LINES = 40
_MAX_LINES_DESCRIBED = 8
_DASHES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine)
# Earlier runs are all grey, so each has its own width and dashes, the newest first.
_EARLIER_PENS: tuple[tuple[float, list[float]], ...] = (
    (1, []),
    (1, [6, 3]),
    (2, [1, 1.5]),
    (1, [6, 2, 1, 2]),
    (2.5, [2.5, 1.2]),
    (1, [1, 2]),
)


class CurveView(ChartView[CurveChart]):
    can_zoom = True

    def draw(self, chart: CurveChart) -> list[Entry]:
        colours = theme.current()
        self.x_axis.whole_numbers = True
        self.x_axis.restyle(chart.x_label)
        self.y_axis.restyle(chart.y_label)
        main = line_pen(colours.accent, 2)
        band = line_pen(colours.accent, 9, opacity=0.15)
        entries = [_entry(chart, chart.line, main)]
        self._add_band(chart, band)
        if chart.test:
            pen = line_pen(colours.second, 2)
            self._add_line(chart.test.values, pen)
            entries.append(_entry(chart, chart.test, pen))
        for age, run in enumerate(reversed(chart.earlier)):
            width, dashes = _EARLIER_PENS[age % len(_EARLIER_PENS)]
            pen = line_pen(colours.muted, width, opacity=max(0.4, 1 - 0.08 * age))
            if dashes:
                pen.setDashPattern(dashes)
            is_one_tree = len(run.values) == 1  # as a point it would hide in the axis, so it is drawn level
            self._add_line(run.values.repeat(chart.n_trees) if is_one_tree else run.values, pen)
            entries.append(_entry(chart, run, pen))
        entries.append(Entry("95% interval", band))
        if chart.baseline <= _y_range(chart)[1]:
            pen = line_pen(colours.mistake, dashed=True)
            self.plot.addItem(pg.InfiniteLine(chart.baseline, angle=0, pen=pen))
            entries.append(Entry(chart.baseline_label, pen))
        for index, line in enumerate(chart.classes[:_MAX_CLASS_LINES]):
            pen = line_pen(colours.class_colour(index))
            pen.setStyle(_DASHES[index // len(colours.classes) % len(_DASHES)])
            self._add_line(line.values, pen)
            entries.append(Entry(line.label, pen))
        if n_undrawn := len(chart.classes[_MAX_CLASS_LINES:]):
            entries.append(Entry(f"{n_undrawn:,} not drawn"))
        self._add_line(chart.line.values, main)
        return entries

    def show_all(self, chart: CurveChart) -> None:
        self.plot.setRange(xRange=(0, chart.n_trees * 1.01), yRange=_y_range(chart), padding=0)

    def has_same_ground(self, before: CurveChart, after: CurveChart) -> bool:
        return (before.n_trees, before.baseline) == (after.n_trees, after.baseline)

    def describe(self, chart: CurveChart, spot: QPointF) -> str | None:
        n_trees = max(1, round(spot.x()))
        runs = (*_main_lines(chart), *reversed(chart.earlier))
        lines = [line for line in runs if n_trees <= len(line.values)]
        if not lines or not self.plot.viewRect().contains(spot):
            return None
        classes = [line for line in chart.classes if n_trees <= len(line.values)]
        lines += sorted(classes, key=lambda line: abs(line.values[n_trees - 1] - spot.y()))
        values = [(words.shorten(line.label), line.values[n_trees - 1]) for line in lines]
        shown = values[:_MAX_LINES_DESCRIBED]
        known = [f"{label}: {chart.format_value(value)}" for label, value in shown if not np.isnan(value)]
        return "\n".join([words.count(n_trees, "tree"), *known])

    def _add_line(self, values: Array, pen: QPen) -> None:
        at = _drawn_positions(values)
        if len(at) == 1:
            self.plot.addItem(pg.ScatterPlotItem(at + 1, values[at], pen=None, brush=pen.color(), size=7))
        elif len(at):
            self.plot.addItem(pg.PlotCurveItem(at + 1.0, values[at], pen=pen, antialias=True))

    def _add_band(self, chart: CurveChart, pen: QPen) -> None:
        low, high = chart.band
        at = _drawn_positions(low)
        band = QGraphicsPathItem(pg.arrayToQPath(np.r_[at, at[::-1]] + 1.0, np.r_[low[at], high[at[::-1]]]))
        band.setPen(Qt.PenStyle.NoPen)
        band.setBrush(pen.color())
        self.plot.addItem(band)


def _main_lines(chart: CurveChart) -> list[Line]:
    return [chart.line, chart.test] if chart.test else [chart.line]


def _entry(chart: CurveChart, line: Line, pen: QPen) -> Entry:
    """Returns a line's legend entry. Compared runs show their value at the present number of trees."""
    last = line.values[: chart.n_trees][-1]
    if np.isnan(last) or not (chart.earlier or chart.test):
        return Entry(line.label, pen)
    return Entry(line.label, pen, f": {chart.format_value(last)}")


def _drawn_positions(values: Array) -> Array:
    """Returns the trees to plot, densest where the curve is steep, since smooth lines are slow to paint."""
    at = np.unique(np.rint(np.linspace(0, 1, _POINTS_DRAWN) ** 1.6 * (len(values) - 1)).astype(int))
    return at[np.isfinite(values[at])]


def _y_range(chart: CurveChart) -> tuple[float, float]:
    """Returns a range that holds the lines, but not the wild start of the band and of the classes."""
    # When runs are compared, their ends need the room more than their first few trees.
    first = chart.n_trees // 50 if chart.earlier else 0
    lines = (*_main_lines(chart), *chart.earlier)
    whole = [line.values[min(first, len(line.values) - 1) : chart.n_trees] for line in lines]
    wild = (*chart.band, *(line.values for line in chart.classes))
    settled = [values[len(values) // 20 :] for values in wild]
    values = np.concatenate(whole + settled)
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    if chart.baseline < high + (high - low) / 2:
        low, high = min(low, chart.baseline), max(high, chart.baseline)
    margin = 0.06 * (high - low) or 1
    is_near_zero = low < high / 3
    return (-margin / 3 if is_near_zero else low - margin), high + margin
