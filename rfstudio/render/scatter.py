"""Draws a ScatterChart, and lets rows be picked from it."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent

from rfstudio.kernels.layout import Array
from rfstudio.present.blocks import MAX_POINTS, Frame, Groups, ScatterChart
from rfstudio.render import theme
from rfstudio.render.axes import extent
from rfstudio.render.chart import ChartView, adds_to_selection
from rfstudio.render.colouring import style_points
from rfstudio.render.lasso import Lasso
from rfstudio.render.legend import Entry
from rfstudio.render.markers import PointCloud
from rfstudio.render.pens import line_pen, mark_pen
from rfstudio.render.pins import Pins

_HOVER_PIXELS = 9
_RARE = 0.25  # of the largest group
_MAX_RINGED = 30
_UNSELECTED_OPACITY = 0.22
_PANNING_BUTTONS = Qt.MouseButton.RightButton | Qt.MouseButton.MiddleButton


class ScatterView(ChartView[ScatterChart]):
    can_zoom = True
    _panned_from: QPointF | None = None
    _lasso: Lasso | None = None

    def draw(self, chart: ScatterChart) -> list[Entry]:
        colours = theme.current()
        # A thumbnail is stretched to fill its card.
        self.plot.setAspectLocked(chart.frame is Frame.MAP and self.is_zoomable)
        self._styles, self._markers, entries = style_points(chart)
        # Shuffled, so that no class hides another just because it comes later in the table.
        order = np.random.default_rng(0).permutation(len(chart.x))
        self._order = order[~np.isnan(chart.x + chart.y)[order]]
        self._drawn = drawn = _layered(chart, self._order[:MAX_POINTS])
        self._cloud = PointCloud(chart.x[drawn], chart.y[drawn], self._styles[drawn], self._markers)
        self._marked = drawn[:0]
        self._marks = list[pg.GraphicsObject]()
        self._lasso = None
        self.plot.addItem(self._cloud)
        if chart.frame is Frame.DIAGONAL:
            pen = line_pen(colours.muted, dashed=True)
            self.plot.addItem(pg.InfiniteLine((chart.x[0], chart.x[0]), angle=45, pen=pen))
            entries.append(Entry("Perfect prediction", pen))
        for mark in chart.marks:
            self.plot.addItem(pg.InfiniteLine(mark.value, angle=90 * mark.is_vertical, pen=mark_pen(mark)))
            entries += [Entry(mark.label, mark_pen(mark))] * bool(mark.label)
        if chart.pins:
            pins = [(chart.x[pin.row], chart.y[pin.row], pin) for pin in chart.pins]
            self.plot.addItem(Pins(pins, self.small_font))
        self._ring = pg.ScatterPlotItem(size=14, pen=line_pen(colours.text, 1.5), brush=None)
        self.plot.addItem(self._ring)
        return entries

    def arrange(self, chart: ScatterChart) -> None:
        room = (self.width() - 70) / max(1, len(chart.x_ticks or ())) - 6
        self.x_axis.show_ticks(chart.x_ticks, max(40, room))
        self.y_axis.show_ticks(chart.y_ticks, max(110, 0.3 * self.width()))
        self.x_axis.restyle(chart.x_label)
        self.y_axis.restyle(chart.y_label)

    def show_all(self, chart: ScatterChart) -> None:
        x = np.r_[chart.x, [mark.value for mark in chart.marks if mark.is_vertical]]
        y = np.r_[chart.y, [mark.value for mark in chart.marks if not mark.is_vertical]]
        if chart.frame is Frame.DIAGONAL:
            x = y = np.r_[x, y]
        self.plot.setRange(xRange=extent(x), yRange=extent(y), padding=0.06)

    def has_same_ground(self, before: ScatterChart, after: ScatterChart) -> bool:
        return np.array_equal((before.x, before.y), (after.x, after.y), equal_nan=True)

    def mark_rows(self, chart: ScatterChart, rows: Array) -> None:
        self._ring.clear()
        while self._marks:
            self.plot.removeItem(self._marks.pop())
        at = self._order[:0]
        if chart.rows is not None and len(rows):
            at = _layered(chart, self._order[np.isin(chart.rows, rows)[self._order]][:MAX_POINTS])
        self._marked = at
        if not len(at):
            self._cloud.setOpacity(1)
            return
        self._cloud.setOpacity(0.6 if len(at) == 1 else _UNSELECTED_OPACITY)
        x, y = chart.x[at], chart.y[at]
        self._marks.append(PointCloud(x, y, self._styles[at], self._markers, len(self._drawn)))
        if len(at) <= _MAX_RINGED:
            pen = line_pen(theme.current().text, 2 if len(at) == 1 else 1)
            self._marks.append(pg.ScatterPlotItem(x, y, size=13, pen=pen, brush=None, antialias=True))
        for item in self._marks:
            self.plot.addItem(item)

    def rows_at(self, chart: ScatterChart, spot: QPointF) -> Array | None:
        if chart.rows is None:
            return None
        nearest = self._point_at(chart, spot)
        return chart.rows[:0] if nearest is None else _table_rows(chart.rows[[nearest]])

    def click(self, chart: ScatterChart, spot: QPointF, adds: bool) -> None:
        """A click on a group in the legend selects its rows, which fades the others. A second click lets them go."""
        name, groups = self.legend.text_at(self.plot.mapViewToScene(spot)), chart.colouring
        if not (isinstance(groups, Groups) and chart.rows is not None and name and name in groups.names):
            super().click(chart, spot, adds)
            return
        rows = np.sort(_table_rows(chart.rows[groups.codes == list(groups.names).index(name)]))
        self.rows_picked.emit(rows[:0] if np.array_equal(rows, self.selected) else rows, adds)

    def pick(self, chart: ScatterChart, spot: QPointF) -> QPointF:
        return spot

    def describe(self, chart: ScatterChart, spot: QPointF) -> str | None:
        if (nearest := self._point_at(chart, spot)) is None:
            self._ring.clear()
            return None
        self._ring.setData([chart.x[nearest]], [chart.y[nearest]])
        return chart.describe_point(nearest)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        super().eventFilter(watched, event)
        if self.chart and event.type() == QEvent.Type.Leave:
            self._ring.clear()
        if not (self.chart and isinstance(event, QMouseEvent) and (event.buttons() or event.isEndEvent())):
            return event.type() == QEvent.Type.ToolTip
        if (event.buttons() | event.button()) & _PANNING_BUTTONS:
            self._pan(event)
        elif self.chart.rows is not None:
            self._follow_lasso(self.chart, event)
        return True

    def _point_at(self, chart: ScatterChart, spot: QPointF) -> int | None:
        pixel_width, pixel_height = self.plot.viewPixelSize()
        shown = np.r_[self._drawn, self._marked]
        if not len(shown) or not self.plot.viewRect().contains(spot):
            return None
        across = (chart.x[shown] - spot.x()) / pixel_width
        down = (chart.y[shown] - spot.y()) / pixel_height
        squared = across**2 + down**2
        least = squared.min()
        return int(shown[squared == least].min()) if least <= _HOVER_PIXELS**2 else None

    def _pan(self, event: QMouseEvent) -> None:
        if self._panned_from is not None and self.is_zoomable and not event.isBeginEvent():
            self.plot.translateBy(self.spot_at(self._panned_from) - self.spot_at(event.position()))
            self._note_zoom()
        self._panned_from = None if event.isEndEvent() else event.position()

    def _follow_lasso(self, chart: ScatterChart, event: QMouseEvent) -> None:
        if self._lasso is None and event.type() == QEvent.Type.MouseButtonPress:
            self._lasso = Lasso()
            self.plot.addItem(self._lasso)
        if (lasso := self._lasso) is None:
            return
        lasso.extend(event.position(), self.spot_at(event.position()))
        if event.isEndEvent() and chart.rows is not None:
            self.plot.removeItem(lasso)
            self._lasso = None
            if lasso.is_loop:
                rows = _table_rows(chart.rows[lasso.points_inside(chart.x, chart.y)])
                self.rows_picked.emit(rows, adds_to_selection(event))


def _layered(chart: ScatterChart, points: Array) -> Array:
    """Orders the points so that groups with their own inks, such as right and wrong, and rare ones come on top."""
    if not isinstance(groups := chart.colouring, Groups):
        return points
    codes = groups.codes[points]
    if not groups.inks:
        sizes = np.bincount(groups.codes + np.int64(1))
        codes = -np.minimum(sizes, _RARE * sizes.max())[codes + np.int64(1)]
    return points[np.argsort(codes, kind="stable")]


def _table_rows(rows: Array) -> Array:
    return rows[rows >= 0]
