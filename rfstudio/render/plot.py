"""Draws a PlotChart: a few series of lines, dots or bars on common axes."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPen

from rfstudio.kernels.layout import Array
from rfstudio.present.blocks import Ink, PlotChart, Series, Shape
from rfstudio.render import theme
from rfstudio.render.at_risk import AtRisk
from rfstudio.render.axes import extent
from rfstudio.render.chart import MARGINS, ChartView
from rfstudio.render.legend import Entry
from rfstudio.render.markers import Marker
from rfstudio.render.pens import colour_of, line_pen, mark_pen, told_apart, translucent

_HOVER_PIXELS = 28
_X_PADDING = 0.03
_Y_PADDING = 0.04
_MAX_POINTS_IN_A_LINE = 600
_SPREAD_SHARE = 0.14  # of the plot, for the tallest bar
_MANY_FAINT_LINES = 10


class PlotView(ChartView[PlotChart]):
    _at_risk: AtRisk | None = None

    def draw(self, chart: PlotChart) -> list[Entry]:
        opacity = 0.45 if sum(series.ink is Ink.MUTED for series in chart.series) > _MANY_FAINT_LINES else 1
        solid = [
            each
            for each in chart.series
            if each.label and each.shape is Shape.LINE and each.ink is not Ink.MUTED
        ]
        entries = [
            Entry(each.label, self._add(each, opacity, solid.index(each) if each in solid else 0))
            for each in chart.series
        ]
        if chart.spread and chart.spread.y.any():
            entries.append(Entry(chart.spread.label, self._add_spread(chart, chart.spread)))
        for place in range(len(chart.y_names or ())):  # leads the eye from a name to its dot
            guide = pg.InfiniteLine(place, angle=0, pen=line_pen(theme.current().muted, 1, 0.2))
            guide.setZValue(-1)
            self.plot.addItem(guide)
        for mark in chart.marks:
            if np.isfinite(mark.value):
                angle = 90 if mark.is_vertical else 0
                self.plot.addItem(pg.InfiniteLine(mark.value, angle=angle, pen=mark_pen(mark)))
                entries.append(Entry(mark.label, mark_pen(mark)))
        self._at_risk = None
        if chart.at_risk:
            lines = [
                (times, colour_of(each.ink)) for times, each in zip(chart.at_risk, chart.series, strict=True)
            ]
            self._at_risk = AtRisk(lines, [each.label for each in chart.series], self.x_axis, self.small_font)
            self.plot.addItem(self._at_risk)
        self.y_axis.lowest = chart.lowest_tick
        self.x_axis.lowest = 0 if chart.at_risk else -np.inf
        are_whole = all(np.array_equal(series.x, np.rint(series.x)) for series in chart.series)
        self.x_axis.whole_numbers = are_whole and chart.spread is not None
        self.y_axis.whole_numbers = any(series.shape is Shape.BARS for series in chart.series)
        return [entry for entry in entries if entry.text]

    def arrange(self, chart: PlotChart) -> None:
        if chart.y_names is None:
            self.y_axis.show_numbers()
        else:
            self.y_axis.show_names(chart.y_names, 0.3 * self.width())
        self.y_axis.restyle(chart.y_label)
        if chart.x_names is None:
            self.x_axis.show_ticks(chart.x_ticks, self.width() / 3)
        else:
            room = (self.width() - 70) / max(1, len(chart.x_names)) - 6
            self.x_axis.show_names(chart.x_names, max(48, room))
        self.x_axis.restyle(chart.x_label)

    def _fit_to_size(self, chart: PlotChart) -> None:
        """Pads a square chart, since its diagonal must stand at 45 degrees."""
        super()._fit_to_size(chart)
        grid = self.canvas.centralWidget
        grid.setContentsMargins(*MARGINS)
        if chart.is_square:
            (left, top, right, bottom), spare = MARGINS, np.subtract(*self._plot_size())
            grid.setContentsMargins(
                left + max(spare, 0) / 2, top, right + max(spare, 0) / 2, bottom + max(-spare, 0)
            )
        if chart.at_risk and not self.is_zoomed:
            self.show_all(chart)

    def _plot_size(self) -> tuple[float, float]:
        """Returns the width and the height that the axes and the legend leave, before Qt has laid them out."""
        (left, top, right, bottom), size = MARGINS, self.canvas.viewport().size()
        around = self.x_axis.minimumHeight() + self.legend.minimumHeight()
        return size.width() - left - right - self.y_axis.minimumWidth(), size.height() - top - bottom - around

    def show_all(self, chart: PlotChart) -> None:
        x_range, y_range = _ranges(chart)
        if self._at_risk:  # the numbers stand in the plot, below its zero
            width, height = self._plot_size()
            beside, below = self._at_risk.fit_into(width, height)
            x_range, y_range = _extended(x_range, beside, width), _extended(y_range, below, height)
        self.plot.setXRange(*x_range, padding=_X_PADDING)
        self.plot.setYRange(*y_range, padding=_Y_PADDING)

    def describe(self, chart: PlotChart, spot: QPointF) -> str | None:
        pixel_width, pixel_height = self.plot.viewPixelSize()
        nearest = float(_HOVER_PIXELS)
        text = None
        for series in chart.series:
            if series.describe_point and len(series.x):
                rise = 0 if series.shape is Shape.BARS else (series.y - spot.y()) / pixel_height
                distance = np.nan_to_num(np.hypot((series.x - spot.x()) / pixel_width, rise), nan=np.inf)
                if distance.min() < nearest:
                    nearest = distance.min()
                    text = series.describe_point(int(distance.argmin()))
        return text

    def pick(self, chart: PlotChart, spot: QPointF) -> QPointF | None:
        return spot if self.plot.viewRect().contains(spot) else None

    def _add_spread(self, chart: PlotChart, spread: Series) -> Marker:
        colour = theme.current().marked
        low, high = _ranges(chart)[1]
        lengths = _SPREAD_SHARE * (high - low) * spread.y / spread.y.max()
        edge = low - (high - low) * _Y_PADDING
        bars = pg.BarGraphItem(x=spread.x, y0=edge, height=lengths, width=0.92 * _bar_width(spread))
        bars.setOpts(brush=colour, pen=pg.mkPen(None))
        bars.setZValue(-1)
        self.plot.addItem(bars)
        return Marker(colour, "s")

    def _add(self, series: Series, faint_opacity: float, number: int) -> Marker | QPen:
        """Returns its swatch."""
        colour = colour_of(series.ink)
        shown = np.isfinite(series.x) & np.isfinite(series.y)
        x, y = np.asarray(series.x, float)[shown], np.asarray(series.y, float)[shown]
        if not len(x):
            return Marker(colour)
        if series.shape is Shape.BARS:
            width = 0.92 * _bar_width(series)
            self.plot.addItem(pg.BarGraphItem(x=x, height=y, width=width, brush=colour, pen=pg.mkPen(None)))
            return Marker(colour, "s")
        if series.whiskers:
            self._add_limits(series, x, y, *(limit[shown] for limit in series.whiskers))
        width, opacity = (1, faint_opacity) if series.ink is Ink.MUTED else (2, 1)
        pen = told_apart(line_pen(colour, width, opacity, dashed=series.shape is Shape.DASHES), number)
        if series.shape not in (Shape.DOTS, Shape.RINGS):
            self.plot.addItem(pg.PlotCurveItem(*_thinned(x, y), pen=pen, antialias=True))
        if series.shape in (Shape.LINE, Shape.DASHES):
            return pen
        if series.shape is Shape.RINGS:
            colour = theme.current().text if series.ink is Ink.MAIN else colour
            pen = line_pen(colour, 1.5)
            self.plot.addItem(pg.ScatterPlotItem(x, y, size=16, pen=pen, brush=None, antialias=True))
            return Marker(colour, "ring")
        self.plot.addItem(pg.ScatterPlotItem(x, y, size=8, pen=None, brush=colour, antialias=True))
        return Marker(colour)

    def _add_limits(self, series: Series, x: Array, y: Array, low: Array, high: Array) -> None:
        colour, is_across = colour_of(series.ink), bool(self.chart and self.chart.y_names)
        if series.is_banded:
            edges = (pg.PlotCurveItem(x, limit) for limit in (low, high))
            self.plot.addItem(pg.FillBetweenItem(*edges, brush=translucent(colour, 0.18)))
            return
        middle, sides = (x, ("left", "right")) if is_across else (y, ("bottom", "top"))
        lengths = dict(zip(sides, np.nan_to_num([middle - low, high - middle]), strict=True))
        self.plot.addItem(pg.ErrorBarItem(x=x, y=y, **lengths, pen=line_pen(colour, 2, 0.45)))


def _ranges(chart: PlotChart) -> tuple[tuple[float, float], tuple[float, float]]:
    x: list[Any] = [[mark.value] for mark in chart.marks if mark.is_vertical]
    y: list[Any] = [[mark.value] for mark in chart.marks if not mark.is_vertical]
    for series in chart.series:
        half_bar = _bar_width(series) / 2 if series.shape is Shape.BARS else 0
        x += [series.x - half_bar, series.x + half_bar]
        y.append(series.y)
        (x if chart.y_names else y).extend(series.whiskers or ())
        if series.shape is Shape.BARS:
            y.append([0])
    if (spread := chart.spread) and len(spread.x) > 1:
        x += [spread.x - _bar_width(spread) / 2, spread.x + _bar_width(spread) / 2]
    x_range = (-0.4, len(chart.x_names) - 0.6) if chart.x_names else extent(np.concatenate([[], *x]))
    y_range = (-0.4, len(chart.y_names) - 0.6) if chart.y_names else extent(np.concatenate([[], *y]))
    return chart.x_range or x_range, chart.y_range or y_range


def _extended(span: tuple[float, float], free: float, size: float) -> tuple[float, float]:
    """Returns a range that starts earlier, so that `free` of its `size` in pixels lie before the span."""
    return span[1] - (span[1] - span[0]) / max(1 - free / max(size, 1), 0.4), span[1]


def _bar_width(series: Series) -> float:
    if len(series.x) > 1:
        return float(series.x[1] - series.x[0])
    return np.abs(series.x).max(initial=0) / 50 or 0.1


def _thinned(x: Array, y: Array) -> tuple[Array, Array]:
    """Returns points spaced evenly along the line, since wide smooth lines are slow to paint."""
    if len(x) <= _MAX_POINTS_IN_A_LINE:
        return x, y
    length = np.r_[0, np.cumsum(np.hypot(np.diff(x) / (np.ptp(x) or 1), np.diff(y) / (np.ptp(y) or 1)))]
    kept = np.unique(np.searchsorted(length, np.linspace(0, length[-1], _MAX_POINTS_IN_A_LINE)))
    return x[kept], y[kept]
