"""Draws a ScatterChart."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from rfstudio.kernels.layout import Array
from rfstudio.present.blocks import Groups, Scale, ScatterChart
from rfstudio.render import theme
from rfstudio.render.chart import ChartView, line_pen
from rfstudio.render.legend import Entry
from rfstudio.render.markers import Marker, PointCloud, class_shape

_HOVER_PIXELS = 9
_DISTINCT_MARKERS = 40
_RAMP_STEPS = 48


class ScatterView(ChartView[ScatterChart]):
    can_zoom = True

    def draw(self, chart: ScatterChart) -> list[Entry]:
        colours = theme.current()
        self.x_axis.restyle(chart.x_label)
        self.y_axis.restyle(chart.y_label)
        self.plot.setAspectLocked(
            chart.is_map and self.is_zoomable
        )  # a thumbnail is stretched to fill its card
        styles, markers, entries = _style(chart)
        # Shuffled, so that no class hides another just because it comes later in the table.
        order = np.random.default_rng(0).permutation(len(chart.x))
        if isinstance(chart.colouring, Groups) and chart.colouring.marks_errors:
            order = order[np.argsort(chart.colouring.codes[order], kind="stable")]
        self.plot.addItem(PointCloud(chart.x[order], chart.y[order], styles[order], markers))
        if not chart.is_map:
            pen = line_pen(colours.muted, dashed=True)
            spot, angle = (0, 0) if chart.shows_misses else ((chart.x[0], chart.x[0]), 45)
            self.plot.addItem(pg.InfiniteLine(spot, angle=angle, pen=pen))
            entries.append(Entry("Perfect prediction", pen))
        self._ring = pg.ScatterPlotItem(size=14, pen=line_pen(colours.text, 1.5), brush=None)
        self.plot.addItem(self._ring)
        return entries

    def show_all(self, chart: ScatterChart) -> None:
        x, y = (chart.x, chart.y) if chart.is_map or chart.shows_misses else (np.r_[chart.x, chart.y],) * 2
        self.plot.setRange(xRange=extent(x), yRange=extent(y), padding=0.06)

    def has_same_ground(self, before: ScatterChart, after: ScatterChart) -> bool:
        return np.array_equal((before.x, before.y), (after.x, after.y), equal_nan=True)

    def describe(self, chart: ScatterChart, spot: QPointF) -> str | None:
        pixel_width, pixel_height = self.plot.viewPixelSize()
        distance = ((chart.x - spot.x()) / pixel_width) ** 2 + ((chart.y - spot.y()) / pixel_height) ** 2
        near = np.flatnonzero(distance <= _HOVER_PIXELS**2)
        if not len(near) or not self.plot.viewRect().contains(spot):
            self._ring.clear()
            return None
        nearest = int(near[distance[near].argmin()])
        self._ring.setData([chart.x[nearest]], [chart.y[nearest]])
        return chart.describe_point(nearest)


def extent(values: Array) -> tuple[float, float]:
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    margin = 0.0 if high > low else max(0.5, abs(low) * 1e-3)
    return low - margin, high + margin


def _style(chart: ScatterChart) -> tuple[Array, list[Marker], list[Entry]]:
    """Each point's place in a list of markers, that list, and the legend."""
    if chart.colouring is None:
        return np.zeros(len(chart.x), int), [Marker(theme.current().series)], []
    colouring = chart.colouring
    styles, markers, entries = _by_groups(colouring) if isinstance(colouring, Groups) else by_scale(colouring)
    unknown = Marker(theme.current().faint, "x")
    if ((styles < 0) & ~np.isnan(chart.x)).any():
        entries.append(Entry("Missing", unknown))
    return np.where(styles < 0, len(markers), styles), [*markers, unknown], entries


def _by_groups(groups: Groups) -> tuple[Array, list[Marker], list[Entry]]:
    colours, count = theme.current(), len(groups.names)
    markers = [
        Marker(colours.class_colour(i), class_shape(i, count)) for i in range(min(count, _DISTINCT_MARKERS))
    ]
    if groups.marks_errors:
        markers = [Marker(colours.faint), Marker(colours.mistake, "d")]
    entries = [Entry(name, markers[i % _DISTINCT_MARKERS]) for i, name in enumerate(groups.names)]
    return np.where(groups.codes < 0, -1, groups.codes % _DISTINCT_MARKERS), markers, entries


def by_scale(scale: Scale) -> tuple[Array, list[Marker], list[Entry]]:
    known = np.isfinite(scale.values)
    if not known.any():
        return np.full(len(known), -1), [], []
    # The ends of viridis vanish on a dark or a white ground, and one extreme row must not take the whole ramp.
    start, end = (0.2, 1.0) if theme.current() is theme.DARK else (0.0, 0.93)
    ramp = tuple(
        pg.mkColor(rgba).name()
        for rgba in pg.colormap.get("viridis").map(np.linspace(start, end, _RAMP_STEPS))
    )
    values = scale.values[known]
    low, high = np.quantile(values, (0.01, 0.99), method="nearest")
    if low == high:
        low, high = values.min(), values.max()
    styles = np.full(len(known), -1)
    styles[known] = np.rint(np.interp(values, (low, high), (0, _RAMP_STEPS - 1)))
    first = ("≤ " if values.min() < low else "") + scale.format_value(low)
    last = ("≥ " if values.max() > high else "") + scale.format_value(high)
    return (
        styles,
        [Marker(colour) for colour in ramp],
        [Entry(f"{scale.label}:"), Entry(first), Entry(last, ramp)],
    )
