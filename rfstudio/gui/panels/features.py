"""The list in which features are ticked on and off."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from rfstudio import words
from rfstudio.data.roles import BY_CHOICE
from rfstudio.gui.state import AppState
from rfstudio.gui.widgets.basics import button, check_box, column, label, row, search_box, styled
from rfstudio.render.theme import as_html
from rfstudio.study.plan import PreparedData

_MIN_FEATURES_FOR_SEARCH = 12
_BEFORE_REASON = "  ("


class _Ticks(QAbstractListModel):
    def __init__(self, state: AppState, parent: QWidget) -> None:
        super().__init__(parent)
        self._state = state
        self.names: list[str] = []
        self._left_out: dict[str, str] = {}

    def show_names(self, names: list[str], left_out: dict[str, str]) -> None:
        self._left_out = dict(left_out)
        if names != self.names:
            self.beginResetModel()
            self.names = names
            self.endResetModel()
        elif names:
            self.dataChanged.emit(self.index(0), self.index(len(names) - 1))

    def tick(self, names: list[str], is_used: bool) -> None:
        (self._state.use_columns if is_used else self._state.ignore_columns)(tuple(names))
        # Shown at once; the plan that confirms it is still being made.
        left_out = self._left_out | dict.fromkeys(names, BY_CHOICE)
        for name in names if is_used else ():
            del left_out[name]
        self.show_names(self.names, left_out)

    def rowCount(self, parent: QModelIndex | QPersistentModelIndex | None = None) -> int:
        return len(self.names)

    def flags(self, index: QModelIndex | QPersistentModelIndex) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable

    def data(
        self, index: QModelIndex | QPersistentModelIndex, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if not index.isValid():
            return None
        name = self.names[index.row()]
        reason = self._left_out.get(name)
        # A derived column stays listed while the table is without it, until the next plan is made.
        name = self._state.study.table.listed_names.get(name, name) if self._state.study else name
        if role == Qt.ItemDataRole.DisplayRole:
            return words.shorten(name, 200) + (
                f"{_BEFORE_REASON}{reason})" if reason and reason != BY_CHOICE else ""
            )
        if role == Qt.ItemDataRole.CheckStateRole:
            return Qt.CheckState.Unchecked if reason else Qt.CheckState.Checked
        if role == Qt.ItemDataRole.ToolTipRole:
            return as_html(name + (f"\nLeft out: {reason}" if reason else ""), wrap=True)
        return None

    def setData(self, index: QModelIndex | QPersistentModelIndex, value: Any, role: int = 0) -> bool:
        self.tick([self.names[index.row()]], Qt.CheckState(value) == Qt.CheckState.Checked)
        return True


class _Lines(QStyledItemDelegate):
    """Elides a name in its middle, since names often differ only at their end, and a reason at its end."""

    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        has_reason = _BEFORE_REASON in option.text
        option.textElideMode = Qt.TextElideMode.ElideRight if has_reason else Qt.TextElideMode.ElideMiddle


class FeatureList(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._plan: PreparedData | None = None
        self.ticks = _Ticks(state, self)
        self.heading = label("Features", "heading")
        self.all = button(
            "All", lambda: state.use_all(tuple(self.ticks.names)), "link", "Use all listed features"
        )
        self.none = button(
            "None", lambda: self.ticks.tick(self.ticks.names, False), "link", "Use no listed feature"
        )
        self.search = search_box("Find a column")
        self.only_used = check_box("Only those in use", lambda _: self._list_features())
        self.only_used.hide()
        self.list = styled(
            QListView(uniformItemSizes=True, layoutMode=QListView.LayoutMode.Batched, batchSize=2000),
            "features",
        )
        self.list.setItemDelegate(_Lines(self.list))
        self.list.setAccessibleName("Features")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setModel(self.ticks)
        heading = row(self.heading, None, self.all, self.none, spacing=0)
        self.setLayout(column(heading, self.search, self.only_used, (self.list, 1), spacing=5))
        self.search.textChanged.connect(self._list_features)
        state.opened.connect(self._reset)
        state.changed.connect(self._refresh)

    def _reset(self) -> None:
        self._plan = None
        self.search.clear()
        self.only_used.setChecked(False)
        self.heading.setText("Features")
        self.ticks.show_names([], {})

    def _refresh(self) -> None:
        study = self._state.study
        if study and study.plan and study.plan is not self._plan:
            self._plan = study.plan
            n_columns = len(study.table.columns) - len(study.plan.roles.outcome_columns)
            n_used = len(study.plan.roles.features)
            self.heading.setText(f"Features ({n_used:,}{f' of {n_columns:,}' * (n_columns < 1000)})")
            self.search.setVisible(n_columns >= _MIN_FEATURES_FOR_SEARCH)
            is_sparse = len(study.plan.roles.left_out) >= _MIN_FEATURES_FOR_SEARCH
            self.only_used.setVisible(is_sparse)
            self.only_used.setChecked(is_sparse and self.only_used.isChecked())
            self._list_features()

    def _list_features(self) -> None:
        if self._state.study and self._plan:
            roles, wanted = self._plan.roles, self.search.text().strip().casefold()
            outcome = roles.outcome_columns
            names = [name for name in self._state.study.table.columns if name not in outcome]
            if self.only_used.isChecked():
                names = [name for name in names if name not in roles.left_out]
            shown = self._state.study.table.listed_names
            self.ticks.show_names(
                [name for name in names if not wanted or wanted in shown[name].casefold()], roles.left_out
            )
