"""A page made of several smaller pages, of which it shows one."""

from collections.abc import Sequence

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from rfstudio.gui.page import Page
from rfstudio.gui.widgets.basics import column, row, styled
from rfstudio.study.study import Study


class Binder(Page):
    def bind(self, parts: Sequence[Page], *tools: QWidget) -> None:
        self._parts = parts
        self.bar, self.stack = styled(QTabBar(), "parts"), QStackedWidget()
        self.bar.setAccessibleName(f"Parts of the {self.title} page")
        self.bar.setDrawBase(False)
        self.bar.setExpanding(False)
        for part in parts:
            part.setContentsMargins(0, 0, 0, 0)
            self.bar.addTab(part.title)
            self.stack.addWidget(part)
        self.bar.currentChanged.connect(self.stack.setCurrentIndex)
        self.setLayout(column(row(self.bar, None, *tools, spacing=6), (self.stack, 1), spacing=6))

    def reset(self) -> None:
        self.bar.setCurrentIndex(0)

    def refresh(self, study: Study) -> None:
        for index, part in enumerate(self._parts):
            self.bar.setTabText(index, part.title_for(study))
