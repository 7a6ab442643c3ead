"""The error in full: its course, its classes, and where it falls."""

from PySide6.QtWidgets import QCheckBox

from rfstudio.gui.page import Page
from rfstudio.gui.state import AppState
from rfstudio.gui.widgets.basics import column, row
from rfstudio.gui.widgets.card import Card
from rfstudio.present.accuracy import error_table, mistakes_chart
from rfstudio.study.study import Study


class ErrorPage(Page):
    title = "Error"

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.curve, self.table = Card("Error as trees grow", zoomable=True), Card("Error in figures")
        self.mistakes = Card("Where it goes wrong", zoomable=True)
        self.by_class = QCheckBox("Each class")
        self.by_class.setAccessibleName("Show the error of each class")
        self.by_class.toggled.connect(self.refresh_if_visible)
        self.curve.add_tool(self.by_class)
        self.setLayout(row((column((self.curve, 3), (self.table, 2)), 1), (self.mistakes, 1)))

    def refresh(self, study: Study) -> None:
        if study.dataset:
            self.by_class.setVisible(study.dataset.n_classes > 0)
        self.feed_curve(self.curve, study, self.by_class.isChecked())
        self.feed_fit(self.table, study, error_table)
        self.feed_fit(self.mistakes, study, mistakes_chart)
