"""Draws a MatrixChart."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter

from rfstudio import words
from rfstudio.kernels.layout import Array
from rfstudio.present.blocks import MatrixChart
from rfstudio.render import theme
from rfstudio.render.chart import MARGINS, ChartView
from rfstudio.render.legend import Entry
from rfstudio.render.pens import ink_on, line_pen, rgb

_SMALLEST_TEXT = 7  # pixels
_LARGEST_CELL = (110, 70)
_NARROWEST_NAME = 56
_SMALLEST_RULED_CELL = 8
_MAX_CLASSES_WITH_ZEROS = 6
_CENTRED_UNCLIPPED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip


class MatrixView(ChartView[MatrixChart]):
    def draw(self, chart: MatrixChart) -> list[Entry]:
        colours = theme.current()
        size = len(chart.names)
        share = chart.counts / np.maximum(chart.counts.sum(axis=1, keepdims=True), 1)
        is_right = np.eye(size, dtype=bool)
        # Rare mistakes are deepened, or they would all look alike, but stay paler than the diagonal.
        gain = 0.6 * share[is_right].mean() / max(share[~is_right].max(initial=0), 0.1)
        scaled = np.where(is_right, share, max(gain, 1) * share)
        strength = np.where(chart.counts > 0, 0.08 + 0.92 * scaled, 0)[..., None]
        ink = np.where(is_right[..., None], rgb(colours.series), rgb(colours.mistake))
        cells = (rgb(colours.window) * (1 - strength) + ink * strength).astype(np.uint8)
        image = pg.ImageItem(cells, axisOrder="row-major", levels=(0, 255))
        image.setRect(QRectF(-0.5, -0.5, size, size))
        self.plot.addItem(image)
        self._counts = _Counts(chart.counts, cells, self.small_font, not self.is_printed)
        self.plot.addItem(self._counts)
        self.plot.invertY()
        self.plot.setRange(QRectF(-0.5, -0.5, size, size), padding=0)
        return []

    def mark_rows(self, chart: MatrixChart, rows: Array) -> None:
        if chart.rows is not None and chart.cells is not None:
            cells = chart.cells[np.isin(chart.rows, rows) & (chart.cells >= 0)].astype(np.int64)
            tally = np.bincount(cells, minlength=chart.counts.size)
            self._counts.selected = tally.reshape(chart.counts.shape)
            self._counts.update()

    def rows_at(self, chart: MatrixChart, spot: QPointF) -> Array | None:
        cell = round(spot.y()) * len(chart.names) + round(spot.x())
        return None if chart.rows is None else chart.rows[chart.cells == cell]

    def arrange(self, chart: MatrixChart) -> None:
        widest = max(map(self.x_axis.metrics.horizontalAdvance, chart.names))
        row_room = min(widest + 1, 0.28 * self.width())
        # A few counts need no more room than it takes to read them.
        wanted = len(chart.names) * np.array([max(_LARGEST_CELL[0], min(widest + 8, 170)), _LARGEST_CELL[1]])
        across, down = np.maximum(
            np.array([self.width() - row_room - 45, self.height() - 50]) - wanted, 0
        ) * (not self.is_printed)
        left, top, right, bottom = MARGINS
        self.canvas.centralWidget.setContentsMargins(
            left + across / 2, top + down / 3, right + across / 2, bottom + 2 * down / 3
        )
        column_room = (self.width() - across - row_room - 45) / len(chart.names) - 4
        if widest <= max(column_room, 24) or column_room >= _NARROWEST_NAME:
            self.y_axis.show_names(chart.names, row_room)
            self.x_axis.show_names(chart.names, max(column_room, 25))
        else:  # the names do not fit under the columns, so both sides are numbered
            numbers = [str(index + 1) for index in range(len(chart.names))]
            numbered = [f"{number}: {name}" for number, name in zip(numbers, chart.names, strict=True)]
            self.y_axis.show_names(numbered, row_room + 24)
            self.x_axis.show_names(numbers, 60)
        self.x_axis.restyle(chart.x_label)
        self.y_axis.restyle(chart.y_label)

    def describe(self, chart: MatrixChart, spot: QPointF) -> str | None:
        row, column = round(spot.y()), round(spot.x())
        size = len(chart.names)
        if not 0 <= row < size or column >= size:
            return None
        actual = f"Actual: {words.shorten(chart.names[row], 200)}"
        if column < 0:
            return actual
        counts = chart.counts[row]
        predicted = f"Predicted: {words.shorten(chart.names[column], 200)}"
        return f"{actual}\n{predicted}\n{counts[column]:,} of {words.count(counts.sum(), 'row')}"


class _Counts(pg.GraphicsObject):
    """Paints the grid between cells and the numbers in them, where there is room."""

    def __init__(self, counts: Array, fills: Array, font: QFont, may_shrink: bool) -> None:
        super().__init__()
        self._may_shrink = may_shrink
        self._counts = counts
        self._fills = fills
        self._font = font
        self.selected = np.zeros_like(counts)

    def boundingRect(self) -> QRectF:
        return QRectF(-0.5, -0.5, len(self._counts), len(self._counts))

    def paint(self, painter: QPainter, *_: object) -> None:
        area = painter.transform().mapRect(self.boundingRect())
        first = QRectF(area.topLeft(), area.size() / len(self._counts))
        painter.resetTransform()
        if min(first.width(), first.height()) >= _SMALLEST_RULED_CELL:
            gap = theme.current().surface
            for i in range(1, len(self._counts)):
                painter.fillRect(QRectF(area.left() + i * first.width(), area.top(), 1, area.height()), gap)
                painter.fillRect(QRectF(area.left(), area.top() + i * first.height(), area.width(), 1), gap)
        painter.setPen(line_pen(theme.current().text, 2))
        for row, column in np.argwhere(self.selected):
            painter.drawRect(_cell(first, row, column).adjusted(2, 2, -1, -1))
        for number_format in (",", "d"):  # bare digits are better than none
            if font := self._font_for(format(self._counts.max(), number_format), first):
                painter.setFont(font)
                self._write_counts(painter, first, number_format)
                break

    def _font_for(self, text: str, cell: QRectF) -> QFont | None:
        """Returns a font in which the text fits the cell, or None if that is too small to read."""
        metrics = QFontMetrics(self._font)
        across = (cell.width() - 3) / metrics.horizontalAdvance(text)
        shrink = min(1, across, cell.height() / metrics.ascent())
        if shrink * metrics.ascent() < _SMALLEST_TEXT or (shrink < 1 and not self._may_shrink):
            return None
        font = QFont(self._font)
        font.setPointSizeF(font.pointSizeF() * shrink)
        return font

    def _write_counts(self, painter: QPainter, first: QRectF, number_format: str) -> None:
        colours = theme.current()
        metrics = QFontMetrics(painter.font())
        shows_zeros = len(self._counts) <= _MAX_CLASSES_WITH_ZEROS
        for row, column in np.argwhere((self._counts > 0) | shows_zeros):
            count = self._counts[row, column]
            text = format(count, number_format)
            if n_selected := self.selected[row, column]:
                longer = f"{n_selected:{number_format}} of {text}"
                if metrics.horizontalAdvance(longer) <= first.width() - 6:
                    text = longer
            painter.setPen(
                ink_on(QColor(*self._fills[row, column].tolist())) if count else QColor(colours.faint)
            )
            painter.drawText(_cell(first, row, column).adjusted(1, 1, 0, 0), _CENTRED_UNCLIPPED, text)


def _cell(first: QRectF, row: int, column: int) -> QRectF:
    return first.translated(column * first.width(), row * first.height())
