"""Importance by each measure, for all classes or for one."""

from functools import partial

from rfstudio.gui.page import Page
from rfstudio.gui.state import AppState
from rfstudio.gui.widgets.basics import column, row, search_box
from rfstudio.gui.widgets.card import Card
from rfstudio.gui.widgets.choice import Choice
from rfstudio.present.importance import Measure, importance_chart, importance_table
from rfstudio.study.catalogue import IMPORTANCE
from rfstudio.study.study import Study


class ImportancePage(Page):
    title = "Importance"

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.measure, self.of_class = Choice("Measure of importance", 28), Choice("Class", 14)
        self.search = search_box("Find a feature")
        self.search.setMaximumWidth(240)
        self.bars, self.table = Card("Which features matter"), Card("All features")
        for signal in (self.measure.chosen, self.of_class.chosen, self.search.textChanged):
            signal.connect(self.refresh_if_visible)
        tools = row(self.measure, self.of_class, None, self.search)
        self.setLayout(column(tools, (row((self.bars, 5), (self.table, 4)), 1)))

    def reset(self) -> None:
        super().reset()
        self.search.clear()

    def refresh(self, study: Study) -> None:
        if study.dataset:
            classes = study.dataset.schema.classes
            self.measure.offer(
                {each: each.value for each in Measure if classes or each is not Measure.VOTES_LOST}
            )
            self.of_class.offer({None: "All classes"} | {(i, name): name for i, name in enumerate(classes)})
            self.of_class.setVisible(bool(classes) and self.measure.value is Measure.MDA)
        of_class = self.of_class.value and self.of_class.value[0]
        options = {"measure": self.measure.value, "of_class": of_class, "search": self.search.text()}
        for card, describe in ((self.bars, importance_chart), (self.table, importance_table)):
            self.feed_result(card, study, IMPORTANCE, partial(describe, **options), tuple(options.values()))
