"""The four main results at a glance."""

from functools import partial

from PySide6.QtWidgets import QGridLayout

from rfstudio.gui.page import Page
from rfstudio.gui.state import AppState
from rfstudio.gui.widgets.card import Card
from rfstudio.present.accuracy import mistakes_chart
from rfstudio.present.importance import importance_chart
from rfstudio.present.proximity_map import map_chart
from rfstudio.study.catalogue import IMPORTANCE, MAP
from rfstudio.study.study import Study


class OverviewPage(Page):
    title = "Overview"

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.curve, self.importance = Card("Error as trees grow"), Card("Which features matter")
        self.mistakes, self.map = Card("Where it goes wrong"), Card("Map of the rows")
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(8)
        for index, card in enumerate((self.curve, self.importance, self.mistakes, self.map)):
            grid.addWidget(card, *divmod(index, 2))
            grid.setRowStretch(index // 2, 1)
            grid.setColumnStretch(index % 2, 1)

    def refresh(self, study: Study) -> None:
        self.feed_curve(self.curve, study)
        self.feed_accuracy(self.mistakes, study, mistakes_chart)
        self.feed_result(self.importance, study, IMPORTANCE, importance_chart)
        self.feed_result(self.map, study, MAP, partial(map_chart, study.table))
