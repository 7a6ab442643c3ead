"""Draws quiet axes, of numbers or of names."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QFont, QFontMetrics

from rfstudio.kernels.layout import Array
from rfstudio.present.blocks import Ticks
from rfstudio.render import theme
from rfstudio.render.lettering import one_line, wrapped

_GAP = 6
_PADDING = 4  # that Qt leaves around a title
_WIDEST_STEP = 0.4  # of the range, so that there are a few ticks


class Axis(pg.AxisItem):
    """Shows numbers until `show_names` is called."""

    def __init__(self, side: str, font: QFont) -> None:
        super().__init__(side)
        self.whole_numbers = False
        self.lowest = -math.inf  # no tick stands below it
        self.anchor = -math.inf  # of crowded names, the one at this place is kept
        self.metrics = QFontMetrics(font)
        self._is_vertical = side == "left"
        self._names: Sequence[str] | None = None
        self._places: Sequence[float] = ()
        self._name_width = 0
        self._styled_as: tuple[list[str], theme.Theme] | None = None
        self._title = ""
        self._title_room = 10_000.0, 1  # in pixels along the axis, and in lines
        self.enableAutoSIPrefix(False)
        self.setStyle(tickLength=4, tickTextOffset=3, tickFont=font, hideOverlappingLabels=False)
        self.label.setFont(font)
        self.geometryChanged.connect(self._place_title)

    def fit_title(self, length: float, most_lines: int) -> None:
        self._title_room = length - 2 * _GAP, most_lines
        self.restyle(self._title)

    def restyle(self, title: str) -> None:
        colours, lines = theme.current(), wrapped(title, self.metrics, *self._title_room)
        self._title = title
        if self._styled_as != (lines, colours):  # laying out a title is the slow part of a redraw
            self._styled_as = lines, colours
            self.setPen(None if self._names is not None else colours.edge)
            self.setTextPen(colours.muted if self._names is None else colours.text)
            self._write_title(lines)
        depth = len(lines) * self.metrics.height()
        if not self._is_vertical:
            self.setHeight(self.metrics.height() + depth + _GAP)
        elif self._names is not None:
            self.setWidth(self._name_width + _GAP + 3 + (depth + 2 if lines else 0))
        self._place_title()

    def show_names(self, names: Sequence[str], widest: float, places: Sequence[float] | None = None) -> None:
        """Labels the axis with names, elided to `widest` pixels. Without `places`, name i stands at i."""
        if self._names is None:
            self._styled_as = None
        self._places = range(len(names)) if places is None else list(places)
        self._names = [one_line(name, self.metrics, widest) for name in names]
        self._name_width = max(map(self.metrics.horizontalAdvance, self._names), default=0)
        # A tick of no length would still be a speck.
        self.setStyle(tickLength=0, tickAlpha=0, tickTextOffset=_GAP if self._is_vertical else 3)
        self.picture = None

    def show_ticks(self, ticks: Ticks | None, widest: float) -> None:
        if ticks is None:
            self.show_numbers()
        else:
            self.show_names([name for _, name in ticks], widest, [place for place, _ in ticks])

    def show_numbers(self) -> None:
        if self._names is None:
            return
        if self._is_vertical:  # a bottom axis would shrink to the width of one number
            self.setWidth(None)
        self._names = self._styled_as = None
        self.setStyle(tickLength=4, tickAlpha=None)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        if not high > low or size <= 0:
            return []
        if self._names is not None:
            room = self.metrics.ascent() - 1 if self._is_vertical else self._name_width + 3
            places = [place for place in self._places if low <= place <= high]
            start = self.anchor if self.anchor in places else low
            gap = room * (high - low) / size
            after = _spaced([place for place in places if place >= start], gap)
            before = _spaced([*after[:1], *(place for place in reversed(places) if place < start)], gap)
            return [(1, before[:0:-1] + after)]
        step = self._step(low, high, size)
        return [(step, _multiples(step, max(low, self.lowest), high))]

    def numbers_between(self, low: float, high: float, size: float) -> Ticks:
        """Returns the ticks that an axis of that many pixels would have."""
        values = _multiples(step := self._step(low, high, size), low, high)
        return list(zip(values, _written(values, step), strict=True))

    def tickStrings(self, values: Sequence[float], scale: Any, spacing: float) -> list[str]:
        if self._names is not None:
            return [self._names[self._places.index(value)] for value in values]
        return _written(values, spacing)

    def _step(self, low: float, high: float, size: float) -> float:
        widest = 6 if high - low > 2e7 else max(len(f"{value:,.0f}") for value in (low, high))
        room = 26 if self._is_vertical else max(52, 9 * widest + 16)
        step = _round_step((high - low) * min(room / size, _WIDEST_STEP))
        while step > (high - low) / 2 and len(_multiples(step, low, high)) < 2:  # one number gives no scale
            step = _round_step(step / 3)
        if self.whole_numbers:
            step = max(step, 1)
        while step < _WIDEST_STEP * (high - low) and self._are_crowded(low, high, step, size):
            step = _round_step(1.5 * step)
        return step

    def _are_crowded(self, low: float, high: float, step: float, size: float) -> bool:
        if self._is_vertical:
            return False
        texts = _written(_multiples(step, low, high), step)
        return max(map(self.metrics.horizontalAdvance, texts), default=0) + _GAP > size * step / (high - low)

    def _write_title(self, lines: list[str]) -> None:
        self.label.setTextWidth(-1)
        # From right to left, a bracket beside Latin letters would be written alone, and turned round in a PDF.
        text = theme.as_html("\n".join(lines)).replace("<p ", "<p dir='ltr' align='center' ", 1)
        self.setLabel(text if lines else None, color=theme.current().muted)
        self.label.setTextWidth(self.label.boundingRect().width())  # lines are centred only in a set width
        if self._is_vertical and len(lines) > 1:  # pyqtgraph leaves room for just 0.8 of a title's depth
            frame = self.label.document().rootFrame()
            margins = frame.frameFormat()
            margins.setBottomMargin(len(lines) * self.metrics.height() / 4)
            frame.setFrameFormat(margins)
            self.setWidth(self.fixedWidth)

    def _place_title(self) -> None:
        """Centres the title on the axis, keeping it inside the chart and below the legend."""
        chart = self.parentItem()
        if chart is None or not self._title:
            return
        self.resizeEvent()
        area = self.mapRectFromParent(chart.rect())
        length = self.label.boundingRect().width()
        if self._is_vertical:  # it is written upwards
            centred = int(self.size().height() + length) // 2
            self.label.setY(min(max(centred, length - _PADDING), area.bottom()))
        else:
            centred = int(self.size().width() - length) // 2
            self.label.setX(max(min(centred, area.right() - length), area.left()))


def extent(values: Array) -> tuple[float, float]:
    """Returns the range of the finite values, widened if they are all the same."""
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    margin = 0.0 if high > low else max(0.5, abs(low) * 1e-3)
    return low - margin, high + margin


def _written(values: Sequence[float], spacing: float) -> list[str]:
    decimals = max(0, -_magnitude(spacing))
    largest = max(map(abs, values), default=0)
    if decimals > 6 or largest >= 1e12:
        digits = _magnitude(max(largest, spacing)) - _magnitude(spacing) + 1  # enough to tell them apart
        return [f"{value:.{digits}g}" for value in values]
    if spacing >= 1e6:
        return [f"{value / 1e6:,.0f}M" if value else "0" for value in values]
    return [f"{value:,.{decimals}f}" for value in values]


def _spaced(places: Sequence[float], gap: float) -> list[float]:
    kept: list[float] = []
    for place in places:
        if not kept or abs(place - kept[-1]) >= gap:
            kept.append(place)
    return kept


def _magnitude(value: float) -> int:
    return math.floor(math.log10(value) + 1e-9)


def _multiples(step: float, low: float, high: float) -> list[float]:
    return [step * i for i in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= least)
