"""Shows the table: its columns, whose kind and role can be changed, its rows, and the steps that prepare it."""

from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtCore import QModelIndex, QPoint
from PySide6.QtWidgets import QFrame, QLayout, QMenu, QSplitter, QWidget

from rfstudio import words
from rfstudio.data.notices import Change, Offer
from rfstudio.data.options import Reading
from rfstudio.data.table import Kind, Table
from rfstudio.design.groups import can_group
from rfstudio.gui.page import Page
from rfstudio.gui.panels.steps import PrepareMenu, StepList
from rfstudio.gui.state import AppState
from rfstudio.gui.widgets.basics import ElidedLabel, button, column, menu_button, row, styled
from rfstudio.gui.widgets.columns import KIND, ROLE, ColumnsView
from rfstudio.gui.widgets.linked_table import LinkedView
from rfstudio.study.study import Study

_LIST_WIDTH = 450


class DataPage(Page):
    title = "Data"

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.columns = ColumnsView()
        self.rows = LinkedView("The table's rows", True, state.sorting)
        self.hint, self.row_count = ElidedLabel("muted"), ElidedLabel("muted")
        self.kinds, self.roles = self._build_menus()
        self._buttons = [
            menu_button(text, menu, f"{text} of the selected columns")
            for text, menu in (("Kind", self.kinds), ("Role", self.roles))
        ]
        self.prepare, self.steps = (
            PrepareMenu(state, self, lambda: self.columns.selected_names),
            StepList(state),
        )
        self._shown: Table | None = None
        self._all = QMenu(self)
        for menu in (self.kinds, self.roles):
            self._all.addActions(menu.actions())
            self._all.addSeparator()
        self._all.addActions(self.prepare.actions())
        self._all.aboutToShow.connect(self.prepare.enable)

        save = button("Save…", self._save, name="Save the table")
        splitter = self._splitter = QSplitter(childrenCollapsible=False, handleWidth=8)
        splitter.addWidget(
            _card(
                row((self.hint, 1), *self._buttons, menu_button("Prepare", self.prepare), spacing=6),
                self.columns,
            )
        )
        splitter.addWidget(_card(row((self.row_count, 1), save), self.rows))
        splitter.setSizes([_LIST_WIDTH, 550])
        splitter.setStretchFactor(1, 1)
        self.setLayout(column(self.steps, (splitter, 1), spacing=4))
        self.columns.selectionModel().selectionChanged.connect(self._follow_selection)
        self.rows.rows_picked.connect(state.selection.select)
        state.selection.changed.connect(self.refresh_if_visible)
        self.columns.columns.modelReset.connect(self._make_room_for_names)
        self.columns.clicked.connect(self._cell_clicked)
        self.columns.customContextMenuRequested.connect(partial(self._pop_up, self._all))

    def reset(self) -> None:
        self._shown = None
        self.rows.link(None)
        self.rows.show_frame(pd.DataFrame())
        self.columns.columns.show_table(None, None)
        self._follow_selection()  # a reset of the model clears the selection without a signal

    def refresh(self, study: Study) -> None:
        if (table := study.table) is not self._shown:
            self._shown = table
            self.rows.show_frame(table.as_exported(table.frame), numbers=table.row_numbers)
            self.rows.link(np.arange(len(table.frame)))
        if study.plan:
            self.steps.show_steps(table)
        self.rows.show_selection(self.state.selection.rows)
        has_gaps = any(column.n_missing for column in study.table.columns.values())
        note = ". Yellow cells are missing." if has_gaps else ""
        self.row_count.setText(f"{words.count(len(study.table.frame), 'row')}{note}")
        if study.plan and study.plan.roles is not self.columns.columns.roles:
            self.columns.columns.show_table(study.table, study.plan.roles)
            self._follow_selection()

    def _make_room_for_names(self) -> None:
        whole = sum(self._splitter.sizes())
        width = max(_LIST_WIDTH, min(self.columns.wanted_width() + 14, int(0.6 * whole)))
        self._splitter.setSizes([width, max(whole - width, 1)])

    def _build_menus(self) -> tuple[QMenu, QMenu]:
        kinds, roles, state, view = QMenu(self), QMenu(self), self.state, self.columns
        for kind in Kind:
            kinds.addAction(kind.capitalize()).triggered.connect(partial(self._set_kind, kind))
        roles.addAction("Feature").triggered.connect(lambda: state.use_columns(self._selected_features()))
        roles.addAction("Ignored").triggered.connect(lambda: state.ignore_columns(self._selected_features()))
        roles.addAction("Target").triggered.connect(lambda: state.set_target(view.selected_names[0]))
        roles.addSeparator()
        for text, change in (
            ("Group", Change.SET_GROUP),
            ("Time", Change.SET_TIME),
            ("Weight", Change.SET_WEIGHT),
        ):
            roles.addAction(text).triggered.connect(partial(self._give_role, change))
        return kinds, roles

    def _give_role(self, change: Change) -> None:
        self.state.accept(Offer("", change, columns=self.columns.selected_names))

    def _save(self) -> None:
        self.state.writer.save_table(self, "table", self.rows.as_shown())

    def _set_kind(self, kind: Kind) -> None:
        assert self.state.study
        if names := tuple(
            name for name in self.columns.selected_names if name in self.state.study.table.unprepared.frame
        ):
            self.state.read_columns(names, Reading(kind.value))

    def _selected_features(self) -> tuple[str, ...]:
        """The target keeps its role until another column takes it."""
        roles = self.columns.columns.roles
        return tuple(
            name for name in self.columns.selected_names if roles and name not in roles.outcome_columns
        )

    def _follow_selection(self) -> None:
        names = self.columns.selected_names
        self.hint.setText(f"{words.count(len(names), 'column')} selected" if names else "Select a column")
        for made in self._buttons:
            made.setEnabled(bool(names))
        feature, ignored, target, _, group, time, weight = self.roles.actions()
        feature.setEnabled(bool(self._selected_features()))
        ignored.setEnabled(feature.isEnabled())
        target.setEnabled(len(names) == 1)
        table, roles = self.columns.columns.table, self.columns.columns.roles
        one = table.columns[names[0]] if table and len(names) == 1 and feature.isEnabled() else None
        can_test = bool(roles and roles.task.can_test)
        group.setEnabled(bool(table and one and can_group(table, one)))
        time.setEnabled(bool(table and one and can_test and not one.kind.is_label))
        weight.setEnabled(bool(one and can_test and one.kind is Kind.NUMBER))

    def _cell_clicked(self, index: QModelIndex) -> None:
        self.rows.horizontalScrollBar().setValue(self.rows.horizontalHeader().sectionPosition(index.row()))
        if index.column() in (KIND, ROLE) and len(self.columns.selected_names) == 1:
            self._pop_up(
                self.kinds if index.column() == KIND else self.roles,
                self.columns.visualRect(index).bottomLeft(),
            )

    def _pop_up(self, menu: QMenu, spot: QPoint) -> None:
        if self.columns.selected_names:
            menu.popup(self.columns.viewport().mapToGlobal(spot))


def _card(tools: QLayout, view: QWidget) -> QFrame:
    tools.setContentsMargins(7, 0, 0, 0)
    frame = styled(QFrame(), "card")
    frame.setLayout(column(tools, (view, 1), margins=6, spacing=2))
    return frame
