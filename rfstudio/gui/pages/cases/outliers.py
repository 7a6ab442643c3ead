"""Rows far from their class, and rows that are probably mislabelled."""

from typing import Any

from rfstudio.data.schema import Task
from rfstudio.gui.page import Page
from rfstudio.gui.state import AppState
from rfstudio.gui.widgets.basics import row
from rfstudio.gui.widgets.card import Card
from rfstudio.present.case_list import doubtful_table
from rfstudio.present.outliers import outlier_chart
from rfstudio.study.analysis import Analysis
from rfstudio.study.row_analyses import OTHERS, OUTLIERS
from rfstudio.study.study import Study

_NO_LABELS = {
    Task.REGRESSION: "Only a class can be mislabelled. To find odd values, sort the rows by Miss.",
    Task.UNSUPERVISED: "Without a target there are no labels to doubt.",
}


class OutliersPart(Page):
    title = "Outliers"

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.chart, self.doubtful = Card("Outliers", zoomable=True), Card("Probably mislabelled")
        self.setLayout(row((self.chart, 5), (self.doubtful, 5)))

    def needs(self, study: Study) -> tuple[Analysis[Any], ...]:
        return OTHERS, OUTLIERS

    def refresh(self, study: Study) -> None:
        self.feed(self.chart, study, self.needs(study), lambda: outlier_chart(study, study[OUTLIERS]))
        if reason := _NO_LABELS.get(study.task):
            self.doubtful.say_instead(reason)
        else:
            self.feed(self.doubtful, study, self.needs(study), lambda: doubtful_table(study))
