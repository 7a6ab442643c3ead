"""Lays out a report on A4 pages, as a stack of groups of pieces. A page ends between groups, or inside a table."""

import re
import sys
from bisect import bisect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPageSize, QPainter, QPdfWriter, QTextDocument

from rfstudio.present.blocks import BarChart, Block, MatrixChart, TableBlock
from rfstudio.render.images import PIXELS_PER_INCH, WIDTH, Picture
from rfstudio.render.lettering import one_line
from rfstudio.render.report_style import STYLE
from rfstudio.render.slices import Sliced
from rfstudio.render.theme import LIGHT
from rfstudio.report import markup
from rfstudio.report.markup import tag
from rfstudio.report.outline import Exhibit, Part, Report, Style, Text

# In pixels, of a page of 794 by 1,123.
_LEFT = 61
_TOP = 58
_HEIGHT = 990
_FOOTER = 1068

_BEFORE_SECTION = 16
_BEFORE_EXHIBIT = 12
_GAP = 4
# A page's charts are drawn again, lower or higher, rather than leave a hole at its foot. Their text keeps its size.
_MIN_SCALE, _MIN_SCALE_FOR_LARGE_HOLE, _MAX_SCALE = 0.85, 0.7, 1.45
_LARGE_HOLE = _HEIGHT / 6
_MIN_LINES = 3  # of a table, on either side of a page's end
_COMMAND_WIDTH = 94  # in characters
_HEADING = re.compile(r"<(/?)h(\d)>")


def _font(size: int) -> QFont:
    font = QFont()
    font.setPixelSize(size)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


class _Text:
    def __init__(self, html: str) -> None:
        self._document = document = QTextDocument()
        document.setDefaultFont(_font(12))
        document.setUseDesignMetrics(True)
        document.setDocumentMargin(0)
        # Qt sizes real headings by itself, whatever the style says.
        document.setDefaultStyleSheet(re.sub(r"(?m)^h(\d)", r"p.h\1", STYLE))
        html = _HEADING.sub(lambda found: "</p>" if found[1] else f'<p class="h{found[2]}">', html)
        document.setHtml(f'<body style="color: {LIGHT.text}">{html}</body>')
        document.setTextWidth(WIDTH)
        self._scale = min(1, WIDTH / document.size().width())  # a table may not be able to wrap
        self.height = document.size().height() * self._scale

    def paint(self, painter: QPainter) -> None:
        painter.scale(self._scale, self._scale)
        self._document.drawContents(painter)


class _Table(_Text):
    def __init__(self, block: TableBlock) -> None:
        super().__init__(markup.table(block))
        self._block = block

    def split(self, room: float) -> "tuple[_Table, _Table] | None":
        """Returns a table of as many lines as fit and one of the rest, or None."""
        block, frame = self._block, self._block.frame

        def start(n_lines: int) -> _Table:
            return _Table(replace(block, frame=frame.iloc[:n_lines]))

        # Laying out every length in turn would stall the window.
        lengths = range(_MIN_LINES, len(frame) - _MIN_LINES + 1)
        if fitting := lengths[: bisect(lengths, room, key=lambda n_lines: start(n_lines).height)]:
            return start(fitting[-1]), _Table(replace(block, frame=frame.iloc[fitting[-1] :]))
        return None


class _Chart:
    def __init__(self, chart: Block, picture: Picture) -> None:
        self._chart, self._picture = chart, picture
        self.height = float(picture.height)
        self._has_lines = isinstance(chart, BarChart | MatrixChart) or bool(getattr(chart, "y_names", None))

    def slack(self, least_scale: float) -> float:
        return max(0, self.height - max(least_scale, 0.9 * self._has_lines) * self._picture.height)

    @property
    def growth(self) -> float:
        return max(0, (1.15 if self._has_lines else _MAX_SCALE) * self._picture.height - self.height)

    def redraw(self, draw: Callable[[Block, int | None], Picture]) -> None:
        if abs(self.height - self._picture.height) >= 1:
            self._picture = draw(self._chart, int(self.height))

    def paint(self, painter: QPainter) -> None:
        self._picture.paint(painter, QRectF(0, 0, self._picture.width, self._picture.height))


_Group = Sequence[_Text | _Chart]
_Page = list[tuple[float, _Group]]  # each group with the space above it


def as_pdf(
    report: Report, pictures: Mapping[Block, Picture], draw: Callable[[Block, int | None], Picture]
) -> Sliced[bytes]:
    """Returns the PDF as bytes, because Qt says nothing when it cannot write a file."""
    pages: list[_Page] = [[]]
    for space, group in _groups(report, pictures):
        _append(pages, space, group)
        yield 0
    for page in pages[:-1]:
        _fill(page)
    for chart in (chart for page in pages for chart in _charts_on(page)):
        chart.redraw(draw)
        yield 0
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(PIXELS_PER_INCH)
    writer.setTitle(markup.printable(report.title))
    writer.setCreator("RF Studio")
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for number, page in enumerate(pages, start=1):
            if number > 1:
                writer.newPage()
            top = 0.0
            for space, group in page:
                _paint_group(painter, group, top + space)
                top += space + _height(group)
                yield number / len(pages)
            _paint_footer(painter, report.title, f"Page {number} of {len(pages)}")
    return bytes(buffer.data().data())


def _groups(report: Report, pictures: Mapping[Block, Picture]) -> Iterator[tuple[float, _Group]]:
    """Yields each group with the space above it. A heading is grouped with what follows it."""
    yield 0, [_Text(tag("h1", report.title) + tag("p", report.byline, "byline"))]
    for section in report.sections:
        heading = _Text(tag("h2", section.title))
        if all(isinstance(part, Text) and part.style is Style.REFERENCE for part in section.parts):
            # As one, or the last of them might get a page to itself.
            references = (piece for part in section.parts for piece in _pieces(part, pictures))
            yield _BEFORE_SECTION, [heading, *references]
            continue
        first, *others = section.parts
        yield _BEFORE_SECTION, [heading, *_pieces(first, pictures)]
        for part in others:
            yield (_BEFORE_EXHIBIT if isinstance(part, Exhibit) else 0), _pieces(part, pictures)


def _pieces(part: Part, pictures: Mapping[Block, Picture]) -> _Group:
    if isinstance(part, Text) and part.style is Style.COMMAND:
        return [_Text(markup.box(tag("td", _in_lines(part.text), part.style)))]
    if not isinstance(part, Exhibit):
        return [_Text(markup.plain_part(part))]
    block = part.block
    body = _Table(block) if isinstance(block, TableBlock) else _Chart(block, pictures[block])
    definition = [_Text(markup.definition(block))] if block.definition else []
    return [_Text(markup.caption(part)), body, *definition]


def _in_lines(command: str) -> str:
    """Wraps a command between flags, since Qt would break at hyphens. Windows gets no continuation marks."""
    lines: list[str] = []
    for flag in markup.flags_of(command):
        if lines and len(lines[-1]) + 1 + len(flag) <= _COMMAND_WIDTH:
            lines[-1] += f" {flag}"
        else:
            lines.append(flag)
    return ("\n" if sys.platform == "win32" else " \\\n").join(lines)


def _height(group: _Group) -> float:
    return sum(piece.height + _GAP for piece in group)


def _room_left(page: _Page) -> float:
    return _HEIGHT - sum(space + _height(group) for space, group in page)


def _append(pages: list[_Page], space: float, group: _Group) -> None:
    while group := _add(pages[-1], space if pages[-1] else 0, group):
        pages.append([])


def _add(page: _Page, space: float, group: _Group) -> _Group:
    """Returns what is left for the next page."""
    whole = [*page, (space, group)]
    if not _shrink_to_fit(whole, _MIN_SCALE):
        room = _room_left(page)
        if parts := _split(group, room - space):
            page.append((space, parts[0]))
            return parts[1]
        is_squeezed_in = room >= _LARGE_HOLE and _shrink_to_fit(whole, _MIN_SCALE_FOR_LARGE_HOLE)
        # The small print may go on to the next page, where that saves a large hole.
        has_small_print = len(group) > 2 and isinstance(group[-2], _Chart) and type(group[-1]) is _Text
        if (
            room >= _LARGE_HOLE
            and not is_squeezed_in
            and has_small_print
            and _shrink_to_fit([*page, (space, group[:-1])], _MIN_SCALE_FOR_LARGE_HOLE)
        ):
            page.append((space, group[:-1]))
            return group[-1:]
        if page and not is_squeezed_in:
            return group
    page.append((space, group))
    return []


def _charts_on(page: _Page) -> list[_Chart]:
    return [piece for _, group in page for piece in group if isinstance(piece, _Chart)]


def _fill(page: _Page) -> None:
    """Lets a page's charts grow into the room at its foot."""
    room, growth = _room_left(page), sum(chart.growth for chart in _charts_on(page))
    for chart in _charts_on(page) if growth and room > 4 * _BEFORE_SECTION else ():
        chart.height += chart.growth * min(1, room / growth)


def _shrink_to_fit(page: _Page, least_scale: float) -> bool:
    """Shrinks a page's charts if that makes it fit, and tells whether it fits."""
    excess = -_room_left(page)
    charts = _charts_on(page)
    slack = sum(chart.slack(least_scale) for chart in charts)
    if 0 < excess <= slack:
        for chart in charts:
            chart.height -= chart.slack(least_scale) * excess / slack
    return excess <= slack


def _split(group: _Group, room: float) -> tuple[_Group, _Group] | None:
    """Splits a group inside its table so that the first part fits, or returns None."""
    for place, piece in enumerate(group):
        before = group[:place]
        if isinstance(piece, _Table) and (parts := piece.split(room - _height(before) - _GAP)):
            return [*before, parts[0]], [parts[1], *group[place + 1 :]]
    return None


def _paint_group(painter: QPainter, group: _Group, top: float) -> None:
    scale = min(1, _HEIGHT / _height(group))
    for piece in group:
        painter.save()
        painter.translate(_LEFT, _TOP + top)
        painter.scale(scale, scale)
        piece.paint(painter)
        painter.restore()
        top += scale * (piece.height + _GAP)


def _paint_footer(painter: QPainter, title: str, page: str) -> None:
    area = QRectF(_LEFT, _FOOTER, WIDTH, 20)
    font = _font(10)
    painter.setFont(font)
    painter.setPen(QColor(LIGHT.muted))
    painter.drawText(area, one_line(title, QFontMetrics(font), WIDTH - 110))
    painter.drawText(area, Qt.AlignmentFlag.AlignRight, page)
