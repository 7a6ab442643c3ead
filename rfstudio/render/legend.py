"""Draws a legend that stands above the plot, wraps, and never covers data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QLinearGradient, QPainter, QPen

from rfstudio.render import theme
from rfstudio.render.lettering import one_line, wrapped
from rfstudio.render.markers import Marker

_SPACE = 11
_WIDEST_NAME, _NARROWEST_NAME, _NAME_STEP = 330, 70, 10
_RAMP_WIDTH, _NARROWEST_RAMP = 110, 30
_MOST_LINES_OF_A_NAME = 4
_TEXTS_REMEMBERED = 2000  # each is measured for every width that is tried


@dataclass(frozen=True)
class Entry:
    """Holds a swatch and the text after it. The swatch is a marker, a line, a ramp of colours, or nothing."""

    text: str
    swatch: Marker | QPen | tuple[str, ...] | None = None
    tail: str = ""  # follows the text, and is never elided

    @property
    def is_ramp(self) -> bool:
        return isinstance(self.swatch, tuple)

    @property
    def indent(self) -> int:
        if self.is_ramp:
            return _RAMP_WIDTH + _SPACE
        if isinstance(self.swatch, Marker):
            return 13
        return 0 if self.swatch is None else 21


class Legend(pg.GraphicsWidget):
    def __init__(self, font: QFont) -> None:
        super().__init__()
        self._font = font
        metrics = self._metrics = QFontMetrics(font)
        # Given Qt's own method, the cache would ask for its signature, and PySide takes long to load those.
        self._advance = lru_cache(_TEXTS_REMEMBERED)(lambda text: metrics.horizontalAdvance(text))
        self._placed: list[tuple[QRectF, Entry]] = []
        self._width = 0.0
        self.setFixedHeight(0)

    def arrange(self, entries: Sequence[Entry], width: float, height: float, wraps: bool = False) -> None:
        """Lays out the entries in the chart's `width`. If it `wraps`, long names take more lines if they can."""
        last_top = max(0, int(height // (line := self._metrics.height() + 1)) - 1) * line
        lines = [part for entry in entries for part in self._in_lines(entry, width)] if wraps else entries
        placed, n_shown = self._place(lines, width, last_top, int(width))
        self.prepareGeometryChange()
        self._placed = placed if n_shown == len(lines) else self._shortened(entries, width, last_top)
        self._width = width
        self.setFixedHeight(self._placed[-1][0].bottom() + 3 if self._placed else 0)
        self.update()

    def text_at(self, scene_position: QPointF) -> str | None:
        position = self.mapFromScene(scene_position) + QPointF(self._overhang(), 0)
        return next((entry.text + entry.tail for box, entry in self._placed if box.contains(position)), None)

    def boundingRect(self) -> QRectF:
        return QRectF(-self.x(), 0, self._width, self.size().height())

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self._font)
        painter.translate(-self._overhang(), 0)
        for box, entry in self._placed:
            indent = box.width() - self._text_width(entry, _WIDEST_NAME) if entry.is_ramp else entry.indent
            _paint_swatch(painter, entry, QPointF(box.left(), box.center().y()), indent - _SPACE)
            box = box.adjusted(indent, 0, 0, 0)
            room = box.width() - self._advance(entry.tail)
            text = one_line(entry.text, self._metrics, room) + entry.tail
            painter.setPen(QColor(theme.current().muted))
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)

    def _overhang(self) -> float:
        """Returns how far to the left of the plot the entries must start to end inside the chart."""
        right = max((box.right() for box, _ in self._placed), default=0)
        return float(max(0, self.x() + right - self._width))

    def _in_lines(self, entry: Entry, width: float) -> list[Entry]:
        room = width - entry.indent - self._advance(entry.tail) - 2
        lines = [] if entry.is_ramp else wrapped(entry.text, self._metrics, room, _MOST_LINES_OF_A_NAME)
        parts = [Entry(text, None if at else entry.swatch) for at, text in enumerate(lines)]
        return [*parts[:-1], replace(parts[-1], tail=entry.tail)] if parts else [entry]

    def _shortened(self, entries: Sequence[Entry], width: float, last_top: int) -> list[tuple[QRectF, Entry]]:
        """Places the entries, eliding long names first and then counting those that do not fit."""
        has_ramp = any(entry.is_ramp for entry in entries)  # whose ends are numbers, and must stay whole
        best: list[tuple[QRectF, Entry]] = []
        most_shown = -1
        longest = min(_WIDEST_NAME, max(self._advance(entry.text) + 2 for entry in entries))
        for widest in range(max(longest, _NARROWEST_NAME), _NARROWEST_NAME - 1, -_NAME_STEP):
            placed, n_shown = self._place(entries, width, last_top, widest)
            if n_shown > most_shown:
                placed = self._widened(placed, width)
                if best and self._confuses(placed):
                    break
                best, most_shown = placed, n_shown
            if n_shown == len(entries) or has_ramp:
                break
        return best

    def _widened(self, placed: list[tuple[QRectF, Entry]], width: float) -> list[tuple[QRectF, Entry]]:
        """Gives what is left of each line to its elided names."""
        widened = []
        for _, group in groupby(placed, lambda each: each[0].top()):
            line = list(group)
            spare, given = width - line[-1][0].right(), 0.0
            for box, entry in line:
                lack = 0 if entry.is_ramp else entry.indent + self._text_width(entry, width) - box.width()
                extra = max(0, min(lack, spare - given))
                widened.append((box.adjusted(given, 0, given + extra, 0), entry))
                given += extra
        return widened

    def _place(
        self, entries: Sequence[Entry], width: float, last_top: int, widest: int
    ) -> tuple[list[tuple[QRectF, Entry]], int]:
        """Returns the entries' boxes, and how many entries got one."""
        line = self._metrics.height() + 1
        x = 0.0
        y = 0
        placed: list[tuple[QRectF, Entry]] = []
        sizes, line_start = self._sizes(entries, width, widest, last_top // line + 1)
        for index, (entry, size) in enumerate(zip(entries, sizes, strict=True)):
            if x and (x + size > width or index == line_start) and y < last_top:
                x, y = 0, y + line
            room = width - x - (self._room_to_count(len(entries) - index - 1) if y == last_top else 0)
            if x and size > room:
                rest = Entry(_more(len(entries) - index))
                return [*placed, (QRectF(x, y, self._text_width(rest, width - x), line), rest)], index
            placed.append((QRectF(x, y, min(size, room), line), entry))
            x += min(size, room) + _SPACE
        return placed, len(entries)

    def _confuses(self, placed: list[tuple[QRectF, Entry]]) -> bool:
        """Tells whether two names would read the same once elided."""
        names = {
            entry.text: one_line(
                entry.text, self._metrics, box.width() - entry.indent - self._advance(entry.tail)
            )
            for box, entry in placed
        }
        return len(set(names.values())) < len(names)

    def _sizes(
        self, entries: Sequence[Entry], width: float, widest: int, n_lines: int
    ) -> tuple[list[float], int]:
        """Returns the entries' widths, and which of them must start a line.

        A ramp shrinks to fit beside its title. If that is not enough it moves below, or else the title shrinks.
        """
        sizes = [entry.indent + self._text_width(entry, widest) for entry in entries]
        start, slack = 0, _RAMP_WIDTH - _NARROWEST_RAMP
        for index in (index for index, entry in enumerate(entries) if entry.is_ramp):
            room = int(width) - (self._room_to_count(len(entries) - index - 1) if n_lines < 3 else 0)
            if n_lines > 1 and sum(sizes[: index + 1]) + index * _SPACE - room > slack:
                start = index - 1
            excess = max(0, sum(sizes[start : index + 1]) + (index - start) * _SPACE - room)
            sizes[index] -= min(excess, slack)
            if not start:
                sizes[0] = max(0, sizes[0] - max(0, excess - slack))
        return sizes, start

    def _text_width(self, entry: Entry, widest: float) -> float:
        return min(self._advance(entry.text) + 2, widest) + self._advance(entry.tail)

    def _room_to_count(self, n_entries: int) -> int:
        return self._advance(_more(n_entries)) + _SPACE if n_entries else 0


def _more(n_entries: int) -> str:
    return f"+{n_entries:,} more"


def _paint_swatch(painter: QPainter, entry: Entry, start: QPointF, ramp_width: float) -> None:
    if isinstance(entry.swatch, Marker):
        entry.swatch.paint(painter, start + QPointF(5, 0), 8)
    elif isinstance(entry.swatch, QPen):
        painter.setPen(entry.swatch)
        painter.drawLine(start + QPointF(1, 0), start + QPointF(17, 0))
    elif entry.swatch:
        ramp = QLinearGradient(start, start + QPointF(ramp_width, 0))
        for index, colour in enumerate(entry.swatch):
            ramp.setColorAt(index / (len(entry.swatch) - 1), QColor(colour))
        painter.fillRect(QRectF(start.x(), start.y() - 4, ramp_width, 8), ramp)
