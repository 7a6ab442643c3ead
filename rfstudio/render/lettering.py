"""Writes text that has to fit a width."""

import re

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetrics, QFontMetricsF, QPainter

_CENTRED = Qt.AlignmentFlag.AlignCenter
_SPACE_TO_BREAK_AT = re.compile(r" (?![^(]{0,10}\))")  # a unit in brackets stays together


def one_line(text: str, metrics: QFontMetrics, width: float) -> str:
    """Returns the text without line breaks, elided to `width` pixels. Names often differ only at their end."""
    return metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideMiddle, int(width))


def wrapped(text: str, metrics: QFontMetrics, width: float, most_lines: int) -> list[str]:
    """Returns the text in lines of up to `width` pixels. Only the last line allowed is elided."""
    rest = " ".join(text.split())
    lines: list[str] = []
    while len(lines) < most_lines - 1 and one_line(rest, metrics, width) != rest:
        n_fitting = max(1, len(metrics.elidedText(rest, Qt.TextElideMode.ElideRight, int(width))) - 1)
        # That count left room for an ellipsis, in which a few more letters may fit.
        spaces = (each.start() for each in _SPACE_TO_BREAK_AT.finditer(rest, 0, n_fitting + 20))
        end = max((at for at in spaces if metrics.horizontalAdvance(rest[:at]) <= width), default=n_fitting)
        lines.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    return [*lines, one_line(rest, metrics, width)] if rest else lines


class Lettering:
    """Holds a font that scales evenly, so that a text that fits at one zoom fits at all."""

    def __init__(self, font: QFont, size: float = 1, bold: bool = False) -> None:
        self.font = QFont(font)
        self.font.setPixelSize(round(size * QFontInfo(font).pixelSize()))
        self.font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        self.font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self._metrics = QFontMetricsF(self.font)
        self.width = self._metrics.horizontalAdvance

    def elided(self, text: str, width: float) -> str:
        return self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, width + 1)

    def write(
        self, painter: QPainter, box: QRectF, text: str, colour: str, align: Qt.AlignmentFlag = _CENTRED
    ) -> None:
        painter.setFont(self.font)
        painter.setPen(QColor(colour))
        painter.drawText(box, align | Qt.TextFlag.TextDontClip, self.elided(text, box.width()))
