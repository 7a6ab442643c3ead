"""Lists a table's columns, with the kind, role, gaps and a small histogram of each."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QHeaderView, QStyleOptionViewItem, QTableView

from rfstudio import words
from rfstudio.data.roles import BY_CHOICE, ResolvedRoles
from rfstudio.data.table import Table
from rfstudio.gui.widgets.frame_model import Index
from rfstudio.gui.widgets.table import PaddedCells, selected_rows_and_columns
from rfstudio.kernels.layout import Array
from rfstudio.present.columns import describe_values, histogram
from rfstudio.render import theme

NAME, KIND, ROLE, MISSING, VALUES = range(5)
_HEADINGS = ("Column", "Kind", "Role", "Missing", "Values")
_NAMES_MEASURED, _WIDEST_NAME = 200, 260
_Role = Qt.ItemDataRole


class ColumnsModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.names: list[str] = []
        self.table: Table | None = None
        self.roles: ResolvedRoles | None = None
        self._histograms: dict[str, Array] = {}

    def show_table(self, table: Table | None, roles: ResolvedRoles | None) -> None:
        """Shows a table's columns. The selection survives as long as the names are the same."""
        if table is not self.table:
            self._histograms = {}
        names = list(table.columns) if table else []
        if names != self.names:
            self.beginResetModel()
            self.names, self.table, self.roles = names, table, roles
            self.endResetModel()
        elif names:
            self.table, self.roles = table, roles
            self.dataChanged.emit(self.index(0, 0), self.index(len(names) - 1, VALUES))

    def bars(self, row: int) -> Array:
        assert self.table
        name = self.names[row]
        if name not in self._histograms:
            self._histograms[name] = histogram(self.table, name)
        return self._histograms[name]

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.names)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.TextAlignmentRole:
            return _alignment(section)
        is_heading = orientation == Qt.Orientation.Horizontal and 0 <= section < len(_HEADINGS)
        return _HEADINGS[section] if is_heading and role == _Role.DisplayRole else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if not (index.isValid() and self.table and self.roles):
            return None
        name, place = self.names[index.row()], index.column()
        reason, is_target = self.roles.left_out.get(name), name == self.roles.target
        column, title = self.table.columns[name], self.table.listed_names[name]
        if role == _Role.DisplayRole:
            kind, used_as = f"{column.kind.capitalize()} ▾", f"{_role_of(name, self.roles)} ▾"
            return (words.shorten(title, 200), kind, used_as, f"{column.n_missing:,}", "")[place]
        if role == _Role.ToolTipRole:
            is_ignored = reason and reason != BY_CHOICE and name not in self.roles.outcome_columns
            why = f"\nIgnored: {reason}" if is_ignored else ""
            text = f"{words.shorten(title, 300)}\n{describe_values(self.table, name)}{why}"
            return theme.as_html(text, wrap=True)
        if role == _Role.ForegroundRole and (reason or (place == MISSING and not column.n_missing)):
            return QColor(theme.current().muted if reason else theme.current().faint)
        if role == _Role.FontRole and is_target and place in (NAME, ROLE):
            bold = QFont()
            bold.setBold(True)
            return bold
        return _alignment(place) if role == _Role.TextAlignmentRole else None


def _role_of(name: str, roles: ResolvedRoles) -> str:
    if name == roles.target:
        return "Target"
    if roles.endpoint and name in roles.endpoint.columns:
        return (
            "Event"
            if name == roles.endpoint.status
            else "Start"
            if name == roles.endpoint.start
            else "Target"
        )
    if name == roles.design.group:
        return "Group"
    if name == roles.design.time:
        return "Time"
    if name == roles.design.weight:
        return "Weight"
    return "Ignored" if name in roles.left_out else "Feature"


def _alignment(place: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if place == MISSING else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter


class _Histograms(PaddedCells):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        model = index.model()
        if index.column() != VALUES or not isinstance(model, ColumnsModel) or not model.roles:
            return
        bars, area = model.bars(index.row()), QRectF(option.rect).adjusted(7, 4, -6, -3)
        is_ignored = model.names[index.row()] in model.roles.left_out
        colour = QColor(theme.current().faint if is_ignored else theme.current().series)
        width = area.width() // max(len(bars), 6)
        for place, share in enumerate(bars):
            height = max(1.0, share * area.height()) if share else 0
            bar = QRectF(area.left() + place * width, area.bottom() - height, width - 1, height)
            painter.fillRect(bar, colour)


class ColumnsView(QTableView):
    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.columns = ColumnsModel()
        self.setModel(self.columns)
        self.setItemDelegate(_Histograms(self))
        self.setAccessibleName("The table's columns")
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header, measure = self.horizontalHeader(), self.fontMetrics().horizontalAdvance
        header.setHighlightSections(False)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        for place, widest in ((KIND, "Category ▾"), (ROLE, "Ignored ▾"), (MISSING, "000,000")):
            header.resizeSection(place, measure(widest) + 20)
        header.resizeSection(VALUES, 96)

    def wanted_width(self) -> int:
        """Returns the width at which the names are whole, unless they are very long."""
        bold = QFont(self.font())
        bold.setBold(True)  # as the target's is
        texts = (
            self.columns.index(row, NAME).data()
            for row in range(min(self.columns.rowCount(), _NAMES_MEASURED))
        )
        names = min(max(map(QFontMetrics(bold).horizontalAdvance, texts), default=0) + 20, _WIDEST_NAME)
        others = sum(map(self.columnWidth, (KIND, ROLE, MISSING, VALUES)))
        return names + others + self.verticalScrollBar().sizeHint().width()

    @property
    def selected_names(self) -> tuple[str, ...]:
        rows, _ = selected_rows_and_columns(self)
        return tuple(self.columns.names[row] for row in rows)
