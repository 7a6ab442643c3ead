"""Gives colours and pens, in the present theme."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPen
from PySide6.QtWidgets import QApplication

from rfstudio.kernels.layout import Array
from rfstudio.present.blocks import Ink, Mark
from rfstudio.render import theme

_ENOUGH_CONTRAST = 3.5
_DASHES: tuple[list[float], ...] = ([], [3.0, 1.5], [1.0, 1.2], [5.0, 1.5, 1.0, 1.5])


def colour_of(ink: Ink | int) -> str:
    colours = theme.current()
    if isinstance(ink, Ink):
        return {
            Ink.MAIN: colours.series,
            Ink.SECOND: colours.second,
            Ink.MUTED: colours.faint,
            Ink.ALERT: colours.mistake,
        }[ink]
    return colours.class_colour(ink)


def mark_pen(mark: Mark) -> QPen:
    return line_pen(colour_of(mark.ink), 1.5, dashed=True)


def line_pen(colour: str, width: float = 1, opacity: float = 1, dashed: bool = False) -> QPen:
    width *= QApplication.primaryScreen().devicePixelRatio()  # these pens count the screen's own pixels
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    pen = pg.mkPen(translucent(colour, opacity), width=width, style=style)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    return pen


def told_apart(pen: QPen, number: int) -> QPen:
    """Returns the pen of the solid line with that number among several, which without colour needs dashes."""
    if (
        theme.current().is_grey
        and pen.style() is Qt.PenStyle.SolidLine
        and (dashes := _DASHES[number % len(_DASHES)])
    ):
        pen.setDashPattern(dashes)
    return pen


def translucent(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def contrast(first: QColor, second: QColor) -> float:
    """Returns the ratio of two colours' luminances, from 1 to 21, as the WCAG define it."""
    darker, lighter = sorted(map(_luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


def ink_on(ground: QColor) -> QColor:
    """Returns the lighter of the text's and the page's colour if that stands out enough, or else the darker."""
    darker, lighter = sorted(map(QColor, (theme.current().text, theme.current().surface)), key=_luminance)
    return lighter if contrast(lighter, ground) >= _ENOUGH_CONTRAST else darker


def _luminance(colour: QColor) -> float:
    parts = colour.redF(), colour.greenF(), colour.blueF()
    red, green, blue = (x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in parts)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def rgb(colour: str) -> Array:
    return np.array(QColor(colour).toTuple())[:3]
