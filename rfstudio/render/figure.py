"""Lays out one chart, or several as panels, at a size in millimetres with text of a size in points."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_uppercase

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtWidgets import QApplication

from rfstudio import words
from rfstudio.errors import InputError
from rfstudio.present.blocks import BarChart, Block
from rfstudio.render import theme
from rfstudio.render.bitmaps import encoded
from rfstudio.render.images import Look, Picture, Zoom, draw_chart, record, suitable_size
from rfstudio.render.lettering import wrapped
from rfstudio.render.svg import side_by_side
from rfstudio.saving import replacing
from rfstudio.study.publishing import FigureStyle, Wording

ENDINGS = ("pdf", "svg", "png", "tiff")
MAX_PANELS, DPI = 12, 600
_MM_PER_INCH, _POINTS_PER_INCH = 25.4, 72
# Charts are drawn with text of this many pixels, and then scaled as a whole, so that lines and markers suit the text.
_TEXT = 12
_MARGIN, _GAP = 3, 8
_NARROWEST_PANEL, _SMALLEST_CHART = 250, (130, 90)
_PDF_DPI = 1200
_MOST_TITLE_LINES = 4


@dataclass(frozen=True, eq=False)
class FigurePanel:
    chart: Block
    zoom: Zoom | None = None

    @property
    def labels(self) -> dict[str, str]:
        """Returns the chart's own names of the axes that it has."""
        if isinstance(self.chart, BarChart):
            return {"x_label": self.chart.axis_title}
        return {
            name: getattr(self.chart, name) for name in ("x_label", "y_label") if hasattr(self.chart, name)
        }

    @property
    def key(self) -> str:
        return "\n".join((self.chart.title, *self.labels.values()))

    def worded(self, wording: Wording) -> Block:
        given = {name: text for name in self.labels if (text := getattr(wording, name)) is not None}
        return replace(self.chart, **self.labels | given)


@dataclass(frozen=True)
class Figure:
    """Its methods may be called on any thread."""

    parts: Sequence[tuple[Picture, QRectF]]
    pixels: QSizeF
    millimetres: QSizeF
    is_grey: bool

    def image(self, dpi: float = DPI) -> QImage:
        image = QImage((self.millimetres * (dpi / _MM_PER_INCH)).toSize(), QImage.Format.Format_RGB32)
        image.fill(QColor("white"))
        with QPainter(image) as painter:
            self._paint(painter, dpi)
        # Only now, since text would have been scaled by it.
        image.setDotsPerMeterX(round(1000 * dpi / _MM_PER_INCH))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        return (
            image.convertToFormat(QImage.Format.Format_Grayscale8)
            if self.is_grey
            else image.convertToFormat(QImage.Format.Format_RGB888)
        )

    def save(self, path: Path) -> None:
        ending = path.suffix.lower()[1:]
        ending = "tiff" if ending == "tif" else ending
        if ending not in ENDINGS:
            known = words.listing([f".{each}" for each in ENDINGS], link="or")
            raise InputError(f"{words.quoted(path.name)} is not saved: a figure's name ends in {known}.")
        with replacing(path) as draft:
            if ending == "svg":
                draft.write_bytes(
                    side_by_side([(each.svg, box) for each, box in self.parts], self.pixels, self.millimetres)
                )
            else:
                draft.write_bytes(self._as_pdf() if ending == "pdf" else encoded(self.image(), ending))

    def _as_pdf(self) -> bytes:
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        writer = QPdfWriter(buffer)
        writer.setPageSize(
            QPageSize(self.millimetres, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch)
        )
        writer.setPageMargins(QMarginsF())
        writer.setResolution(_PDF_DPI)
        writer.setCreator("RF Studio")
        with QPainter(writer) as painter:
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            self._paint(painter, _PDF_DPI)
        return bytes(buffer.data().data())

    def _paint(self, painter: QPainter, dpi: float) -> None:
        scale = self.millimetres.width() / self.pixels.width() * dpi / _MM_PER_INCH
        painter.scale(scale, scale)
        for picture, box in self.parts:
            picture.paint(painter, box)


def compose(panels: Sequence[FigurePanel], style: FigureStyle, wordings: Mapping[str, Wording]) -> Figure:
    """Draws a figure, on the window's thread only. Raises an InputError if its charts would have no room."""
    scale = style.points / _POINTS_PER_INCH * _MM_PER_INCH / _TEXT  # mm for a pixel
    font, width = _font(style.font), style.width / scale
    n_columns = min(style.n_columns or _suitable_columns(len(panels), width), len(panels))
    rows = [range(start, min(start + n_columns, len(panels))) for start in range(0, len(panels), n_columns)]
    given = [wordings.get(each.key, Wording()) for each in panels]
    letters = ascii_uppercase if len(panels) > 1 else [""]
    across = int((width - 2 * _MARGIN - _GAP * (n_columns - 1)) / n_columns)
    titles = [_title_lines(letters[at], each.title, font, across) for at, each in enumerate(given)]
    n_lines = max(len(panels) > 1, *map(len, titles))
    heading = n_lines * QFontMetrics(font).height() + 2 * bool(n_lines)
    heights = [max(suitable_size(panels[each].chart, across, font).height() for each in row) for row in rows]
    around = 2 * _MARGIN + len(rows) * (heading + _GAP) - _GAP
    height = style.height or math.ceil((sum(heights) + around) * scale)
    heights = [int(each * (height / scale - around) / sum(heights)) for each in heights]
    if across < _SMALLEST_CHART[0] or min(heights) < _SMALLEST_CHART[1]:
        raise InputError("The charts have no room. Make the figure larger or the text smaller.")
    look = Look(
        None, font, theme.GREY if style.is_grey else theme.LIGHT, dots_per_pixel=scale * DPI / _MM_PER_INCH
    )
    parts, top = [], _MARGIN
    for row, down in zip(rows, heights, strict=True):
        for place, index in enumerate(row):
            left, panel = _MARGIN + place * (across + _GAP), panels[index]
            picture = draw_chart(
                panel.worded(given[index]), panel.zoom, replace(look, size=QSize(across, down))
            )
            parts.append((picture, QRectF(left, top + heading, picture.width, picture.height)))
            if heading:
                box = QRectF(left, top, across, heading)
                parts.append((_heading(letters[index], titles[index], font, box.size()), box))
        top += heading + down + _GAP
    return Figure(parts, QSizeF(width, height / scale), QSizeF(style.width, height), style.is_grey)


def _suitable_columns(n_panels: int, width: float) -> int:
    """Returns as many as have room, or fewer if that makes the rows even."""
    n_rows = math.ceil(n_panels / max(1, min(int(width // _NARROWEST_PANEL), 3)))
    return math.ceil(n_panels / n_rows)


def _font(family: str) -> QFont:
    font = QFont(family) if family else QFont()
    font.setPointSizeF(_TEXT * _POINTS_PER_INCH / round(QApplication.primaryScreen().logicalDotsPerInchY()))
    font.setHintingPreference(
        QFont.HintingPreference.PreferNoHinting
    )  # or widths would change with the scale
    return font


def _bold(font: QFont) -> QFont:
    bold = QFont(font)
    bold.setBold(True)
    return bold


def _indent(letter: str, font: QFont) -> int:
    return QFontMetrics(_bold(font)).horizontalAdvance(f"{letter}  ") * bool(letter)


def _title_lines(letter: str, title: str, font: QFont, width: int) -> list[str]:
    metrics = QFontMetrics(font if letter else _bold(font))
    return wrapped(title, metrics, width - _indent(letter, font), _MOST_TITLE_LINES)


def _heading(letter: str, lines: list[str], font: QFont, size: QSizeF) -> Picture:
    area, metrics = QRectF(0, 0, size.width(), size.height()), QFontMetrics(font)

    def paint(painter: QPainter) -> None:
        painter.setPen(QColor("black"))
        painter.setFont(_bold(font))
        painter.drawText(0, metrics.ascent() + 1, letter)
        painter.setFont(font if letter else _bold(font))
        for number, line in enumerate(lines):
            painter.drawText(_indent(letter, font), metrics.ascent() + 1 + number * metrics.height(), line)

    return record(area, " ".join(lines) or letter, font, paint)
