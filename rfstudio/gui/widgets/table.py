"""Shows a DataFrame, and sorts and copies its rows."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QStyledItemDelegate, QTableView, QToolTip

from rfstudio.data.inert_text import as_inert_text
from rfstudio.gui.jobs import JobRunner
from rfstudio.gui.widgets.frame_model import Formats, FrameModel, Highlights, sorted_rows
from rfstudio.kernels.layout import Array
from rfstudio.progress import Progress
from rfstudio.values import cell_text

_ROWS_MEASURED, _ROWS_SEARCHED, _COLUMNS_MEASURED = 15, 5000, 100
_MAX_ROWS_SORTED_AT_ONCE = 20_000
_MAX_CELLS_COPIED = 200_000
_NARROWEST_TEXT, _NARROWEST_FILLER = 90, 140


def selected_rows_and_columns(view: QTableView) -> tuple[list[int], list[int]]:
    selection = view.selectionModel().selection()
    spans = [selection.at(index) for index in range(selection.count())]
    rows = sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})
    columns = sorted({column for span in spans for column in range(span.left(), span.right() + 1)})
    return rows, columns


class PaddedCells(QStyledItemDelegate):
    """Pads cells with spaces, since padding from the style sheet would make Qt ignore their backgrounds."""

    wraps = False

    def displayText(self, value: Any, locale: Any) -> str:
        return value if self.wraps else f" {value} "


class FrameView(QTableView):
    def __init__(self, name: str, numbered: bool = False, runner: JobRunner | None = None) -> None:
        """Makes an empty view, which has `runner` sort a long table."""
        super().__init__(showGrid=False, wordWrap=False, cornerButtonEnabled=False)
        self._runner = runner
        if runner:
            runner.busy_changed.connect(self._show_whether_busy)
        self.rows = FrameModel(pd.DataFrame(), {}, False, {})
        self._numbered = numbered
        self._is_sorting = self.wraps = False
        self.filling_column: int | None = 0
        self.setAccessibleName(name)
        self._cells = PaddedCells(self)
        self.setItemDelegate(self._cells)
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setAlternatingRowColors(True)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setVisible(numbered)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.horizontalHeader().setSortIndicatorClearable(True)
        self.horizontalHeader().setMinimumSectionSize(20)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSortIndicatorShown(True)
        self.horizontalHeader().sortIndicatorChanged.connect(self._sort)

    def show_frame(
        self,
        frame: pd.DataFrame,
        formats: Formats | None = None,
        with_kinds: bool = False,
        highlights: Highlights | None = None,
        numbers: Array | None = None,
    ) -> None:
        """Shows a frame. Its lines have these `numbers` in the margin, or else count from 1."""
        if frame is self.rows.frame:
            return
        same_columns, header = frame.columns.equals(self.rows.frame.columns), self.horizontalHeader()
        previous, selection = self.rows, self.selectionModel()
        self.rows = FrameModel(frame, formats or {}, with_kinds, highlights or {}, numbers)
        self.setModel(self.rows)
        # Qt elides two lines as if they were one.
        header.setTextElideMode(Qt.TextElideMode.ElideNone if with_kinds else Qt.TextElideMode.ElideMiddle)
        del previous
        if selection:
            selection.deleteLater()
        if not same_columns:
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        self._size_columns()
        self._lead_with([frame.columns.get_loc(name) for name in highlights or ()])

    def as_shown(self) -> Callable[[Progress], pd.DataFrame]:
        """Makes the table in its present order, on any thread."""
        frame, order = self.rows.frame, self.rows.order
        return lambda _: frame.iloc[order]

    def copy_all(self) -> bool:
        """Copies the table with all the digits of its numbers, and tells whether it was small enough."""
        if can_copy := self._can_copy(self.rows.frame.size):
            frame = self.rows.frame.iloc[self.rows.order]
            lines = (map(cell_text, line) for line in frame.itertuples(False, None))
            _put_on_clipboard([frame.columns, *lines])
        return can_copy

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self._numbered and self.filling_column is not None:
            self._size_columns()

    def _lead_with(self, columns: list[Any]) -> None:
        """Moves these columns next to the first, since what is highlighted must be seen without scrolling."""
        header = self.horizontalHeader()
        if header.sectionsMoved():
            for column in range(header.count()):
                header.moveSection(header.visualIndex(column), column)
        for place, column in enumerate(columns[:_COLUMNS_MEASURED], start=1):
            header.moveSection(header.visualIndex(column), place)

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        model, runner = self.rows, self._runner
        if runner and self._is_sorting:
            runner.abandon()
        if not 0 <= column < model.columnCount():
            model.reorder(np.arange(model.rowCount()))
            return

        def work(progress: Progress) -> Iterator[Array]:
            progress.begin("Sorting")
            yield sorted_rows(model.frame.iloc[:, column], order == Qt.SortOrder.AscendingOrder)

        if runner and model.rowCount() > _MAX_ROWS_SORTED_AT_ONCE:
            runner.start(work, model.reorder)
            self._is_sorting = True
            self._show_whether_busy()
        else:
            model.reorder(*work(Progress()))
            self._size_rows()

    def _show_whether_busy(self) -> None:
        self._is_sorting &= bool(self._runner and self._runner.progress)
        self.setCursor(Qt.CursorShape.BusyCursor if self._is_sorting else Qt.CursorShape.ArrowCursor)

    def _size_columns(self) -> None:
        """Sizes the columns from a few rows, since Qt would ask Python for every role of a thousand."""
        n_measured = min(_COLUMNS_MEASURED, self.rows.columnCount())
        widths = [self._natural_width(column) for column in range(n_measured)]
        if widths and not self._numbered and self.filling_column is not None:
            widths = _filling(widths, self.filling_column, self.viewport().width())
        for column, width in enumerate(widths):
            self.setColumnWidth(column, max(width, 76) if self._numbered else width)
        self._size_rows()

    def _natural_width(self, column: int) -> int:
        model, measure = self.rows, self.fontMetrics().horizontalAdvance
        # From top to bottom, since a table is often sorted by class or by size.
        rows = np.linspace(0, model.rowCount() - 1, min(_ROWS_MEASURED, model.rowCount())).round()
        texts = [model.short_text(int(row), column) for row in rows]
        if not all(texts) and model.frame.dtypes.iloc[column].kind == "O":  # these rows may hide its texts
            texts += map(cell_text, model.frame.iloc[:_ROWS_SEARCHED, column].dropna()[:3])
        return min(240, 22 + max(measure(text[:60]) for text in (model.frame.columns[column], *texts)))

    def _size_rows(self) -> None:
        self._cells.wraps = self.wraps
        self.setWordWrap(self.wraps)
        if self.wraps:
            for line in range(self.rows.rowCount()):
                self.setRowHeight(line, self.sizeHintForRow(line) + 8)

    def _can_copy(self, n_cells: int) -> bool:
        if n_cells > _MAX_CELLS_COPIED:
            middle = self.mapToGlobal(self.rect().center())
            QToolTip.showText(middle, f"Up to {_MAX_CELLS_COPIED:,} cells can be copied.")
        return n_cells <= _MAX_CELLS_COPIED

    def _copy(self) -> None:
        rows, columns = selected_rows_and_columns(self)
        if not self._can_copy(len(rows) * len(columns)):
            return
        columns.sort(key=self.horizontalHeader().visualIndex)
        lines = [[self.rows.text(row, column) for column in columns] for row in rows]
        if len(rows) > 1 or len(columns) > 1:
            lines.insert(0, [self.rows.frame.columns[column] for column in columns])
        _put_on_clipboard(lines)


def _filling(widths: list[int], filler: int, room: int) -> list[int]:
    """Gives the filler the width that is left. Before anything is pushed out of sight, wide columns give way."""
    for limit in range(max(_NARROWEST_TEXT, *widths), _NARROWEST_TEXT - 1, -1):
        fitted = [min(width, limit) for width in widths]
        fitted[filler] = min(widths[filler], max(limit, _NARROWEST_FILLER))
        if sum(fitted) <= room:
            fitted[filler] += room - sum(fitted)
            return fitted
    return widths  # the table scrolls in any case


def _put_on_clipboard(lines: Iterable[Iterable[str]]) -> None:
    text = io.StringIO()
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(map(as_inert_text, line) for line in lines)
    QApplication.clipboard().setText(text.getvalue())
