"""Shows a DataFrame. Only the cells on screen are ever turned into text."""

import csv
import io
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView, QToolTip

from rfstudio import words
from rfstudio.data.table import Kind, as_levels, as_numbers, cell_text, kind_of
from rfstudio.kernels.layout import Array
from rfstudio.present.export import as_inert_text
from rfstudio.render.theme import as_html

Index = QModelIndex | QPersistentModelIndex
Formats = Mapping[str, Callable[[float], str]]

_DISPLAY, _TOOLTIP = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.ToolTipRole.value
_ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole.value
_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_ROWS_MEASURED, _COLUMNS_MEASURED = 15, 100
_MAX_CELLS_COPIED = 200_000


class FrameModel(QAbstractTableModel):
    def __init__(self, frame: pd.DataFrame, formats: Formats) -> None:
        super().__init__()
        self.frame, self._formats = frame, formats
        self.order: Array = np.arange(len(frame))
        self._names = list(frame.columns)
        self._columns: dict[int, tuple[Any, bool]] = {}

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._names)

    def text(self, row: int, column: int) -> str:
        value = self._column(column)[0][self.order[row]]
        show = self._formats.get(self._names[column])
        return show(value) if show and not pd.isna(value) else cell_text(value)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return words.shorten(self.text(index.row(), index.column()), 200)
        if role == _ALIGNMENT:
            return _RIGHT if self._column(index.column())[1] else _LEFT
        if role == _TOOLTIP and len(text := self.text(index.row(), index.column())) > 15:
            return as_html(words.shorten(text, 1000), wrap=True)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return (
                str(self.order[section] + 1) if role == _DISPLAY else _RIGHT if role == _ALIGNMENT else None
            )
        if role == _ALIGNMENT:
            return _RIGHT if self._column(section)[1] else _LEFT
        if role == _TOOLTIP:
            return as_html(self._names[section], wrap=True)
        return words.shorten(self._names[section], 200) if role == _DISPLAY else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Gaps go last either way. Column -1 restores the table's own order."""
        self.beginResetModel()
        if column < 0:
            self.order = np.arange(len(self.frame))
        else:
            keys = _sort_keys(self.frame.iloc[:, column])
            self.order = np.argsort(keys if order == Qt.SortOrder.AscendingOrder else -keys, kind="stable")
        self.endResetModel()

    def _column(self, column: int) -> tuple[Any, bool]:
        """Its cells, and whether they are numbers."""
        if column not in self._columns:
            series = self.frame.iloc[:, column]
            self._columns[column] = series.array, kind_of(series) is Kind.NUMBER
        return self._columns[column]


def _sort_keys(series: pd.Series) -> Array:
    if kind_of(series) in (Kind.NUMBER, Kind.DATE):
        return as_numbers(series)
    codes, _ = as_levels(series)
    return np.where(codes < 0, np.nan, codes)


class FrameView(QTableView):
    def __init__(self, name: str, numbered: bool = False) -> None:
        super().__init__()
        self.rows = FrameModel(pd.DataFrame(), {})
        self._numbered = numbered
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setAlternatingRowColors(True)
        self.setCornerButtonEnabled(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setVisible(numbered)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.horizontalHeader().setSortIndicatorClearable(True)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.horizontalHeader().setHighlightSections(False)
        self.setSortingEnabled(True)

    def show_frame(self, frame: pd.DataFrame, formats: Formats | None = None) -> None:
        if frame is self.rows.frame:
            return
        same_columns, header = frame.columns.equals(self.rows.frame.columns), self.horizontalHeader()
        previous, selection = self.rows, self.selectionModel()
        self.rows = FrameModel(frame, formats or {})
        self.setModel(self.rows)
        del previous
        if selection:
            selection.deleteLater()
        self.sortByColumn(header.sortIndicatorSection() if same_columns else -1, header.sortIndicatorOrder())
        self._size_columns()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self._numbered:
            self._size_columns()

    def _size_columns(self) -> None:
        """From a few rows; Qt's own measuring asks Python for every role of a thousand."""
        measure, rows = self.fontMetrics().horizontalAdvance, range(min(_ROWS_MEASURED, self.rows.rowCount()))
        widths = [
            min(
                240,
                max([measure(name) + 28, *(measure(self.rows.text(row, column)[:60]) + 22 for row in rows)]),
            )
            for column, name in enumerate(self.rows.frame.columns[:_COLUMNS_MEASURED])
        ]
        if widths and not self._numbered:  # a table of results fills its card; its first column holds names
            widths[0] = max(90, self.viewport().width() - sum(widths[1:]))
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)

    def _copy(self) -> None:
        selection = self.selectionModel().selection()
        spans = [selection.at(index) for index in range(selection.count())]
        rows = sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})
        columns = sorted({column for span in spans for column in range(span.left(), span.right() + 1)})
        if len(rows) * len(columns) > _MAX_CELLS_COPIED:
            QToolTip.showText(
                self.mapToGlobal(self.rect().center()), f"Up to {_MAX_CELLS_COPIED:,} cells can be copied."
            )
            return
        lines = [[self.rows.text(row, column) for column in columns] for row in rows]
        if len(rows) > 1 or len(columns) > 1:
            lines.insert(0, [self.rows.frame.columns[column] for column in columns])
        text = io.StringIO()
        csv.writer(text, "excel-tab", lineterminator="\n").writerows(
            map(as_inert_text, line) for line in lines
        )
        QApplication.clipboard().setText(text.getvalue())
