"""Shows a DataFrame. Only the cells on screen are ever turned into text."""

import csv
import io
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QStyledItemDelegate, QTableView, QToolTip

from rfstudio import words
from rfstudio.data.table import Kind, as_numbers, cell_text, kind_of
from rfstudio.gui.jobs import Lane
from rfstudio.kernels.layout import Array
from rfstudio.present.export import as_inert_text
from rfstudio.progress import Progress
from rfstudio.render import theme
from rfstudio.render.theme import as_html

Index = QModelIndex | QPersistentModelIndex
Formats = Mapping[str, Callable[[float], str]]

_DISPLAY, _TOOLTIP = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.ToolTipRole.value
_ALIGNMENT, _BACKGROUND = Qt.ItemDataRole.TextAlignmentRole.value, Qt.ItemDataRole.BackgroundRole.value
_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_ROWS_MEASURED, _COLUMNS_MEASURED = 15, 100
_MAX_ROWS_SORTED_AT_ONCE = 20_000
_MAX_CELLS_COPIED = 200_000


class FrameModel(QAbstractTableModel):
    def __init__(self, frame: pd.DataFrame, formats: Formats, with_kinds: bool = False) -> None:
        super().__init__()
        self._with_kinds = with_kinds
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

    def short_text(self, row: int, column: int) -> str:
        """A computed number has 17 digits, of which the tooltip and a copy give the rest."""
        text, value = self.text(row, column), self._column(column)[0][self.order[row]]
        if (
            len(text) > 12
            and isinstance(value, float)
            and not value.is_integer()
            and self._names[column] not in self._formats
        ):
            return f"{value:.8g}"
        return words.shorten(text, 200)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if not index.isValid():
            return None
        if role == _DISPLAY:
            return self.short_text(index.row(), index.column())
        if role == _BACKGROUND and not self.text(index.row(), index.column()):
            return QColor(theme.current().warning)
        if role == _ALIGNMENT:
            return _RIGHT if self._column(index.column())[1] else _LEFT
        if role == _TOOLTIP and len(text := self.text(index.row(), index.column())) > 12:
            return as_html(words.shorten(text, 1000), wrap=True)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        is_row = orientation == Qt.Orientation.Vertical
        # While models change, Qt asks about sections that are gone, and an exception here would crash it.
        if not 0 <= section < (self.rowCount() if is_row else self.columnCount()):
            return None
        if is_row:
            return (
                str(self.order[section] + 1) if role == _DISPLAY else _RIGHT if role == _ALIGNMENT else None
            )
        if role == _ALIGNMENT:
            return _RIGHT if self._column(section)[1] else _LEFT
        if role == _TOOLTIP:
            return as_html(self._names[section], wrap=True)
        if role != _DISPLAY:
            return None
        kind = f"\n{kind_of(self.frame.iloc[:, section])}" if self._with_kinds else ""
        return words.shorten(self._names[section], 200) + kind

    def reorder(self, order: Array) -> None:
        self.beginResetModel()
        self.order = order
        self.endResetModel()

    def _column(self, column: int) -> tuple[Any, bool]:
        """Its cells, and whether they are numbers."""
        if column not in self._columns:
            series = self.frame.iloc[:, column]
            self._columns[column] = series.array, kind_of(series) is Kind.NUMBER
        return self._columns[column]


def sorted_rows(series: pd.Series, ascending: bool) -> Array:
    """Gaps go last either way, and equal cells keep their order."""
    kind = kind_of(series)
    if kind is Kind.TEXT:  # numpy sorts its own strings without holding the GIL
        parts = np.array_split(series.to_numpy(object, na_value=""), len(series) // 20_000 + 1)
        texts = np.concatenate(
            [np.array([str(text)[:24].casefold() for text in part], "U24") for part in parts]
        )
        keys = np.where(texts == "", np.nan, np.unique(texts, return_inverse=True)[1])
    elif kind is Kind.CATEGORY:
        codes = series.astype("category").cat.codes.to_numpy()
        keys = np.where(codes < 0, np.nan, codes)
    else:
        keys = as_numbers(series)
    return np.argsort(keys if ascending else -keys, kind="stable")


class PaddedCells(QStyledItemDelegate):
    """Padding from the style sheet would make Qt ignore the cells' own backgrounds."""

    def displayText(self, value: Any, locale: Any) -> str:
        return f" {value} "


class FrameView(QTableView):
    def __init__(self, name: str, numbered: bool = False, lane: Lane | None = None) -> None:
        """A long table is sorted in `lane`."""
        super().__init__()
        self._lane = lane
        if lane:
            lane.busy_changed.connect(self._show_whether_busy)
        self.rows = FrameModel(pd.DataFrame(), {})
        self._numbered = numbered
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setItemDelegate(PaddedCells(self))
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
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSortIndicatorShown(True)
        self.horizontalHeader().sortIndicatorChanged.connect(self._sort)

    def show_frame(
        self, frame: pd.DataFrame, formats: Formats | None = None, with_kinds: bool = False
    ) -> None:
        if frame is self.rows.frame:
            return
        same_columns, header = frame.columns.equals(self.rows.frame.columns), self.horizontalHeader()
        previous, selection = self.rows, self.selectionModel()
        self.rows = FrameModel(frame, formats or {}, with_kinds)
        self.setModel(self.rows)
        # Qt elides two lines as if they were one.
        header.setTextElideMode(Qt.TextElideMode.ElideNone if with_kinds else Qt.TextElideMode.ElideRight)
        del previous
        if selection:
            selection.deleteLater()
        if not same_columns:
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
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

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        model, lane = self.rows, self._lane
        if lane:
            lane.abandon()
        if not 0 <= column < model.columnCount():
            model.reorder(np.arange(model.rowCount()))
            return

        def work(progress: Progress) -> Iterator[Array]:
            progress.begin("Sorting")
            yield sorted_rows(model.frame.iloc[:, column], order == Qt.SortOrder.AscendingOrder)

        if lane and model.rowCount() > _MAX_ROWS_SORTED_AT_ONCE:
            lane.start(work, model.reorder)
        else:
            model.reorder(*work(Progress()))

    def _show_whether_busy(self) -> None:
        self.setCursor(
            Qt.CursorShape.BusyCursor if self._lane and self._lane.progress else Qt.CursorShape.ArrowCursor
        )

    def _size_columns(self) -> None:
        """From a few rows; Qt's own measuring asks Python for every role of a thousand."""
        measure, rows = self.fontMetrics().horizontalAdvance, range(min(_ROWS_MEASURED, self.rows.rowCount()))
        widths = [
            min(
                240,
                max(
                    [
                        measure(name) + 28,
                        *(measure(self.rows.short_text(row, column)[:60]) + 22 for row in rows),
                    ]
                ),
            )
            for column, name in enumerate(self.rows.frame.columns[:_COLUMNS_MEASURED])
        ]
        if widths and not self._numbered:  # a table of results fills its card; its first column holds names
            widths[0] = max(90, self.viewport().width() - sum(widths[1:]))
        for column, width in enumerate(widths):
            self.setColumnWidth(column, max(width, 76) if self._numbered else width)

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
