"""Writes the numbers at risk under survival curves, at the ticks of the time axis."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter

from rfstudio.kernels.layout import Array
from rfstudio.render import theme
from rfstudio.render.axes import Axis
from rfstudio.render.lettering import wrapped
from rfstudio.render.view_item import ViewFillingItem

_LINES_FOR_HEADING = 11
_SIDE_HEADING = "At risk"


class AtRisk(ViewFillingItem):
    def __init__(
        self, lines: Sequence[tuple[Array, str]], names: Sequence[str], axis: Axis, font: QFont
    ) -> None:
        """Each line has its rows' times, ascending, and its colour."""
        super().__init__()
        self._lines, self._axis, self._font = lines, axis, font
        self._heading = f"Number at risk ({', '.join(name.lower().removesuffix(' risk') for name in names)})"
        self.line_height = QFontMetrics(font).ascent() + 1
        self._above: list[str] = []

    def fit_into(self, width: float, height: float) -> tuple[float, float]:
        """Returns the room taken at the left and below. In a low plot the heading stands beside the numbers."""
        metrics = QFontMetrics(self._font)
        is_low = height < _LINES_FOR_HEADING * self.line_height
        self._above = [] if is_low else wrapped(self._heading, metrics, width - 8, 3)
        most = max(len(times) for times, _ in self._lines)
        beside = metrics.horizontalAdvance(_SIDE_HEADING) + metrics.horizontalAdvance(f"{most:,}") / 2
        below = len(self._lines) * self.line_height + len(self._above) * metrics.height() + 4
        return (beside + 6) * is_low, below

    def paint(self, painter: QPainter, *_: object) -> None:
        to_pixels, shown, metrics = painter.transform(), self.boundingRect(), QFontMetrics(self._font)
        area = to_pixels.mapRect(shown)
        ticks = [
            tick
            for _, each in self._axis.tickValues(shown.left(), shown.right(), self._axis.size().width())
            for tick in each
        ]
        # A picture is painted at another scale than the screen, which the letters must follow.
        scale = area.width() / (self._axis.size().width() or 1)
        painter.resetTransform()
        painter.scale(scale, scale)
        painter.setFont(self._font)
        painter.setPen(QColor(theme.current().muted))
        base = area.bottom() / scale - len(self._lines) * self.line_height - 4
        for number, text in enumerate(reversed(self._above)):
            painter.drawText(QPointF(area.left() / scale + 4, base - number * metrics.height()), text)
        if not self._above:
            painter.drawText(QPointF(area.left() / scale + 4, base + self.line_height + 1), _SIDE_HEADING)
        for number, (times, colour) in enumerate(self._lines):
            top = area.bottom() / scale - (len(self._lines) - number) * self.line_height - 2
            painter.setPen(QColor(colour))
            for tick in ticks:
                text = f"{len(times) - np.searchsorted(times, tick):,}"
                width = metrics.horizontalAdvance(text) + 2
                left = np.clip(
                    to_pixels.map(QPointF(tick, 0)).x() / scale - width / 2,
                    area.left() / scale,
                    area.right() / scale - width,
                )
                painter.drawText(
                    QRectF(left, top, width, self.line_height + 2), Qt.AlignmentFlag.AlignCenter, text
                )
