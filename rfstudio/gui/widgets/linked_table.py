"""A table whose lines are rows of the user's table, and so take part in the selection."""

import numpy as np
from PySide6.QtCore import QItemSelection, QTimer, Signal

from rfstudio.gui.widgets.table import FrameView
from rfstudio.kernels.layout import Array


class LinkedView(FrameView):
    rows_picked = Signal(object, bool)  # as for a chart

    _table_rows: Array | None = None
    _selected: Array = np.empty(0, np.int64)
    _is_picking = False

    def link(self, table_rows: Array | None) -> None:
        """Say which row of the table each line of the frame is."""
        self._table_rows = table_rows
        self._mark()

    def show_selection(self, rows: Array) -> None:
        """Marked by the model: thousands of scattered ranges would make Qt's own selection crawl."""
        if rows is not self._selected:
            self._selected = rows
            self._mark()

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        selection, model = self.selectionModel().selection(), self.rows
        spans = [selection.at(index) for index in range(selection.count())]
        # A click on a heading selects a whole column, but means to sort.
        spans = [span for span in spans if not (1 < span.height() == model.rowCount() and span.width() == 1)]
        if self._table_rows is not None and spans:
            lines = np.concatenate([model.order[span.top() : span.bottom() + 1] for span in spans])
            self._is_picking = True
            self.rows_picked.emit(self._table_rows[lines], False)
            self._is_picking = False

    def _mark(self) -> None:
        if self._table_rows is None:
            return
        self.rows.marked = np.isin(self._table_rows, self._selected)
        self.viewport().update()
        if not self._is_picking:
            self.clearSelection()
            QTimer.singleShot(0, self, self._bring_into_view)  # once the side panel has taken its room

    def _bring_into_view(self) -> None:
        marked = self.rows.marked
        lines = np.flatnonzero(marked[self.rows.order]) if marked is not None else np.empty(0, np.intp)
        top, n_visible = self.rowAt(0), self.viewport().height() // self.verticalHeader().defaultSectionSize()
        if len(lines) and not ((top <= lines) & (lines < top + n_visible)).any():
            self.verticalScrollBar().setValue(int(lines[0]) - 1)
