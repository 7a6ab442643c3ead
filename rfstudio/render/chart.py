"""Provides what every chart has: a plot area, two axes, a legend, hovering, and the theme."""

from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QFont, QMouseEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolTip, QWidget

from rfstudio.kernels.layout import Array
from rfstudio.present.blocks import Block
from rfstudio.render import theme
from rfstudio.render.axes import Axis
from rfstudio.render.legend import Entry, Legend
from rfstudio.render.paint_errors import GuardedViewBox, guard

Chart = TypeVar("Chart", bound=Block)

MARGINS = (0, 5, 14, 2)
_SHORTEST_DRAG = 5  # pixels, from which pyqtgraph moves the view


class ChartView(QWidget, Generic[Chart]):
    """Serves as the base of all chart views. Subclasses implement `draw`, `arrange` and `describe`."""

    zoomed = Signal(bool)
    picked = Signal(object)  # whatever `pick` finds under a click
    rows_picked = Signal(object, bool)  # of the table, and whether they add to the selection
    can_zoom = False

    def __init__(self, zoomable: bool = False, font: QFont | None = None) -> None:
        """With a `font` it draws for print, where all text has that font at its full size."""
        super().__init__()
        self.is_printed = font is not None
        if font:
            self.setFont(font)
        self.chart: Chart | None = None
        self._theme = theme.current()
        self._entries: Sequence[Entry] = ()
        self._pressed_at: QPointF | None = None
        self.selected: Array = np.empty(0, np.int64)
        self.small_font = QFont(self.font())
        self.small_font.setPointSizeF((1 if font else 0.92) * self.font().pointSizeF())
        self.plot = GuardedViewBox(enableMenu=False, enableMouse=zoomable and self.can_zoom, defaultPadding=0)
        self.plot.disableAutoRange()
        self.is_zoomable = zoomable
        self.is_zoomed = False
        self.plot.sigRangeChangedManually.connect(self._note_zoom)
        self.x_axis = Axis("bottom", self.small_font)
        self.y_axis = Axis("left", self.small_font)
        self.legend = Legend(self.small_font)

        grid = pg.GraphicsLayout()
        grid.setContentsMargins(*MARGINS)
        grid.setSpacing(0)
        cells = ((self.legend, 0, 1), (self.y_axis, 1, 0), (self.plot, 1, 1), (self.x_axis, 2, 1))
        for item, row, column in cells:
            guard(item)
            grid.addItem(item, row, column)
        self.x_axis.linkToView(self.plot)
        self.y_axis.linkToView(self.plot)
        self.canvas = pg.GraphicsView(background=self._theme.surface)
        self.canvas.setCentralItem(grid)
        self.canvas.setFrameShape(QFrame.Shape.NoFrame)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.viewport().installEventFilter(self)
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(0, 0, 0, 0)
        self.row.setSpacing(0)
        self.row.addWidget(self.canvas)
        self.setMinimumSize(160, 80)

    def show_chart(self, chart: Chart) -> None:
        stays_zoomed = self.is_zoomed and self.chart is not None and self.has_same_ground(self.chart, chart)
        self.chart = chart
        self._theme = theme.current()
        self.setAccessibleName(chart.title)
        self.setAccessibleDescription(chart.sentence)
        self.canvas.setBackground(self._theme.surface)
        self.plot.clear()
        self._entries = self.draw(chart)
        self.mark_rows(chart, self.selected)
        self._fit_to_size(chart)
        if not stays_zoomed:
            self.reset_view()

    def draw(self, chart: Chart) -> Sequence[Entry]:
        raise NotImplementedError

    def describe(self, chart: Chart, spot: QPointF) -> str | None:
        raise NotImplementedError

    def show_selection(self, rows: Array) -> None:
        if rows is not self.selected:
            self.selected = rows
            if self.chart:
                self.mark_rows(self.chart, rows)

    def mark_rows(self, chart: Chart, rows: Array) -> None:
        """Highlights these rows of the table, if the chart shows rows."""

    def rows_at(self, chart: Chart, spot: QPointF) -> Array | None:
        """Returns the table's rows that a click on the spot selects, or None if the chart shows no rows."""
        return None

    def pick(self, chart: Chart, spot: QPointF) -> object | None:
        """Returns what a click on the spot chooses, if anything."""
        return None

    def click(self, chart: Chart, spot: QPointF, adds: bool) -> None:
        if (found := self.pick(chart, spot)) is not None:
            self.picked.emit(found)
        if self.plot.viewRect().contains(spot) and (rows := self.rows_at(chart, spot)) is not None:
            self.rows_picked.emit(rows, adds)

    def arrange(self, chart: Chart) -> None:
        """Adapts the items to the view's size, after drawing and after each resize."""

    def show_all(self, chart: Chart) -> None:
        """Sets the full ranges of a chart that can be zoomed."""

    def has_same_ground(self, before: Chart, after: Chart) -> bool:
        """Tells whether the user's zoom still applies to the new chart."""
        return before is after

    def reset_view(self) -> None:
        if self.chart:
            self.show_all(self.chart)
        self._set_zoomed(False)

    def hover_text(self, pixel: QPointF) -> str | None:
        text = self.describe(self.chart, self.spot_at(pixel)) if self.chart else None
        return self.legend.text_at(self.canvas.mapToScene(pixel.toPoint())) or text

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            return True  # the scene would answer by hiding the tooltip that is showing
        if event.type() == QEvent.Type.Resize and self.chart:
            self._fit_to_size(self.chart)
        elif event.type() == QEvent.Type.MouseButtonDblClick:
            self.reset_view()
        elif isinstance(event, QMouseEvent) and event.button() == Qt.MouseButton.LeftButton:
            self._watch_for_click(event)
        elif event.type() == QEvent.Type.MouseMove and isinstance(event, QMouseEvent):
            text = None if event.buttons() else self.hover_text(event.position())
            QToolTip.showText(event.globalPosition().toPoint(), theme.as_html(text) if text else "", self)
        return False

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.chart and self._theme is not theme.current():
            self.show_chart(self.chart)

    def spot_at(self, pixel: QPointF) -> QPointF:
        return self.plot.mapSceneToView(self.canvas.mapToScene(pixel.toPoint()))

    def _watch_for_click(self, event: QMouseEvent) -> None:
        start = self._pressed_at
        self._pressed_at = event.position() if event.isBeginEvent() else None
        if start is None or not event.isEndEvent() or not self.chart:
            return
        if (event.position() - start).manhattanLength() < _SHORTEST_DRAG:
            self.click(self.chart, self.spot_at(event.position()), adds_to_selection(event))

    def _note_zoom(self) -> None:
        self._set_zoomed(True)

    def _set_zoomed(self, is_zoomed: bool) -> None:
        self.is_zoomed = is_zoomed
        self.zoomed.emit(is_zoomed)

    def _fit_to_size(self, chart: Chart) -> None:
        size, most_lines = self.canvas.viewport().size(), 4 if self.is_printed else 2
        share = 0.4 if self.is_printed else 0.22
        self.legend.arrange(self._entries, size.width() - 4, share * size.height(), wraps=self.is_printed)
        self.x_axis.fit_title(size.width(), most_lines)
        self.y_axis.fit_title(size.height() - self.legend.minimumHeight(), most_lines)
        self.arrange(chart)


def adds_to_selection(event: QMouseEvent) -> bool:
    return bool(event.modifiers() & (Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier))
