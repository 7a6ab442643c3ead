"""Draws a GridChart: small charts side by side on one vertical scale."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPolygonF

from rfstudio.kernels.layout import Array
from rfstudio.present.blocks import GridChart, Ink, Panel
from rfstudio.render import theme
from rfstudio.render.axes import Axis
from rfstudio.render.chart import ChartView
from rfstudio.render.legend import Entry
from rfstudio.render.lettering import one_line
from rfstudio.render.markers import Marker
from rfstudio.render.pens import colour_of, line_pen, translucent
from rfstudio.render.view_item import ViewFillingItem

_GAP = 30  # so that the last number under a panel does not read on into the first under the next
_WIDTH_PER_HEIGHT = 1.3  # of a panel, at best
_NARROWEST_NAME = 44
_NAME_GAP = 6


class GridView(ChartView[GridChart]):
    def draw(self, chart: GridChart) -> list[Entry]:
        self._panels = _Panels(chart, self.small_font, self.y_axis)
        self.plot.addItem(self._panels)
        self.plot.invertY()
        is_faint = any(panel.ink is Ink.MUTED for panel in chart.panels)
        return [Entry("Does not clearly beat chance", line_pen(colour_of(Ink.MUTED), 2))] * is_faint

    def arrange(self, chart: GridChart) -> None:
        for axis, title in ((self.x_axis, ""), (self.y_axis, chart.y_label)):
            axis.show_names([], 0)
            axis.restyle(title)
        self.x_axis.setHeight(0)

    def show_all(self, chart: GridChart) -> None:
        self.plot.setRange(QRectF(0, 0, 1, 1), padding=0)

    def point_out(self, titles: set[str]) -> None:
        self._panels.pointed_out = titles
        self._panels.update()

    def pick(self, chart: GridChart, spot: QPointF) -> str | None:
        """Returns the title of the clicked panel."""
        return found[0].title if (found := self._panel_at(spot)) else None

    def describe(self, chart: GridChart, spot: QPointF) -> str | None:
        if not (found := self._panel_at(spot)) or not len((panel := found[0]).x):
            return None
        point = int(np.abs(panel.x - found[1]).argmin())
        return f"{panel.title}: {panel.names[point]}\n{chart.format_value(panel.y[point])}"

    def _panel_at(self, spot: QPointF) -> tuple[Panel, float] | None:
        """Returns the panel at a spot, and how far across it that is."""
        x, y = spot.x() * self.plot.width(), spot.y() * self.plot.height()
        for panel, cell, area in self._panels.laid_out(QRectF(0, 0, self.plot.width(), self.plot.height())):
            if cell.contains(x, y):
                return panel, (x - area.left()) / area.width()
        return None


class _Panels(ViewFillingItem):
    def __init__(self, chart: GridChart, font: QFont, numbers: Axis) -> None:
        super().__init__()
        self._chart, self._font, self._metrics, self._numbers = chart, font, QFontMetrics(font), numbers
        self.pointed_out: set[str] = set()

    def laid_out(self, whole: QRectF) -> Iterator[tuple[Panel, QRectF, QRectF]]:
        """Yields each panel with its cell, and the part of that where its data go."""
        panels, line = self._chart.panels, self._metrics.height()

        def size_with(n_columns: int) -> float:
            return min(
                whole.width() / n_columns / _WIDTH_PER_HEIGHT,
                whole.height() / math.ceil(len(panels) / n_columns),
            )

        n_columns = max(range(1, len(panels) + 1), key=size_with)
        height = whole.height() / math.ceil(len(panels) / n_columns)
        margin = max(self._metrics.horizontalAdvance(text) for _, text in self._ticks(height - 2 * line)) + 6
        width = (whole.width() - margin + _GAP) / n_columns  # the last column needs no gap
        foot = (
            2 * line + 9 if any(self._name_lines(each, width - _GAP) == 2 for each in panels) else line + 12
        )
        for index, panel in enumerate(panels):
            row, column = divmod(index, n_columns)
            cell = QRectF(whole.left() + margin + column * width, whole.top() + row * height, width, height)
            yield panel, cell, cell.adjusted(0, line + 6, -_GAP, -foot)

    def paint(self, painter: QPainter, *_: object) -> None:
        whole = painter.transform().mapRect(self.boundingRect())
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self._font)
        placed = list(self.laid_out(whole))
        for panel, cell, area in placed:
            if area.height() > 0 and area.width() > 0:
                self._paint_frame(
                    painter, panel, cell, area, whole.left() if cell.left() == placed[0][1].left() else None
                )
                self._paint_data(painter, panel, area)

    def _ticks(self, height: float) -> Sequence[tuple[float, str]]:
        return self._numbers.numbers_between(*self._chart.y_range, max(height, 1)) or [(0, "")]

    def _name_lines(self, panel: Panel, width: float) -> int:
        """Returns on how many lines the names of all levels take turns, or 0 if only the ends are named."""
        if not (panel.has_levels and len(panel.x)):
            return 0
        widest, room = max(map(self._metrics.horizontalAdvance, panel.names)), width / len(panel.x)
        if widest + _NAME_GAP <= room:
            return 1
        return 2 if min(widest + _NAME_GAP, _NARROWEST_NAME) <= 2 * room else 0

    def _heights(self, values: Array, area: QRectF) -> Array:
        low, high = self._chart.y_range
        return np.asarray(area.bottom() - area.height() * (values.clip(low, high) - low) / (high - low))

    def _paint_frame(
        self, painter: QPainter, panel: Panel, cell: QRectF, area: QRectF, left: float | None
    ) -> None:
        colours, line = theme.current(), self._metrics.height()

        def write(text: str, box: QRectF, side: Qt.AlignmentFlag, colour: str = colours.muted) -> None:
            painter.setPen(QColor(colour))
            painter.drawText(
                box, side | Qt.AlignmentFlag.AlignVCenter, one_line(text, self._metrics, box.width() + 1)
            )

        if panel.title in self.pointed_out:
            painter.fillRect(area, translucent(colours.series, 0.08))
        write(
            panel.title,
            QRectF(area.left(), cell.top() + 2, area.width(), line),
            Qt.AlignmentFlag.AlignLeft,
            colours.text,
        )
        for value, text in self._ticks(cell.height() - 2 * line):
            y = float(self._heights(np.array(value), area))
            painter.fillRect(QRectF(area.left(), y - 0.5, area.width(), 1), translucent(colours.edge, 0.7))
            if left is not None:
                write(
                    text,
                    QRectF(left, y - line / 2, area.left() - left - 5, line),
                    Qt.AlignmentFlag.AlignRight,
                )
        below = QRectF(area.left(), area.bottom() + 2, area.width(), line)
        if n_lines := self._name_lines(panel, area.width()):
            room = n_lines * area.width() / len(panel.x) - _NAME_GAP
            for number, (x, name) in enumerate(
                zip(area.left() + panel.x * area.width(), panel.names, strict=True)
            ):
                start, end = max(x - room / 2, area.left() - _NAME_GAP), min(x + room / 2, area.right())
                length = min(self._metrics.horizontalAdvance(name) + 1, end - start)
                top = below.top() + number % n_lines * (line - 1)
                write(
                    name,
                    QRectF(np.clip(x - length / 2, start, end - length), top, length, line),
                    Qt.AlignmentFlag.AlignHCenter,
                )
        elif len(panel.x):
            middle = int(np.abs(panel.x - 0.5).argmin())
            room = min(panel.x[middle], 1 - panel.x[middle]) * area.width() / 1.5 - 4
            if (
                not panel.has_levels
                and max(map(self._metrics.horizontalAdvance, (panel.names[each] for each in (0, middle, -1))))
                < room
            ):
                x = area.left() + panel.x[middle] * area.width()
                painter.fillRect(QRectF(x - 0.5, area.bottom(), 1, 3), QColor(colours.faint))
                write(
                    panel.names[middle],
                    QRectF(x - room / 2, below.top(), room, line),
                    Qt.AlignmentFlag.AlignHCenter,
                )
            for x in area.left() + panel.x[[0, -1]] * (area.width() - 1):
                painter.fillRect(QRectF(x, area.bottom(), 1, 3), QColor(colours.faint))
            write(panel.names[0], below.adjusted(0, 0, -area.width() / 2 - 3, 0), Qt.AlignmentFlag.AlignLeft)
            write(panel.names[-1], below.adjusted(area.width() / 2 + 3, 0, 0, 0), Qt.AlignmentFlag.AlignRight)

    def _paint_data(self, painter: QPainter, panel: Panel, area: QRectF) -> None:
        colour, x = colour_of(panel.ink), area.left() + area.width() * panel.x
        middle, low, high = (
            [QPointF(*point) for point in zip(x, self._heights(values, area), strict=True)]
            for values in (panel.y, *panel.limits)
        )
        if panel.has_levels:
            for point, start, end in zip(middle, low, high, strict=True):
                painter.fillRect(
                    QRectF(start, end).adjusted(-1, 0, 1, 0).normalized(), translucent(colour, 0.45)
                )
                Marker(colour).paint(painter, point, 7)
            return
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(translucent(colour, 0.18))
        painter.drawPolygon(QPolygonF([*low, *reversed(high)]))
        painter.setPen(line_pen(colour, 2))
        painter.drawPolyline(QPolygonF(middle))
