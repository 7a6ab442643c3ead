"""What the pages of results share: when to redraw, and how to feed a card."""

from collections.abc import Callable, Hashable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from rfstudio.forest.fit import Fit
from rfstudio.gui.state import AppState
from rfstudio.gui.widgets.card import Card
from rfstudio.present.blocks import Block
from rfstudio.present.curve import curve_chart
from rfstudio.study.catalogue import Analysis, Result
from rfstudio.study.study import Study


class Page(QWidget):
    title = ""

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.state = state
        self.setContentsMargins(0, 8, 0, 0)
        state.opened.connect(self.reset)
        state.changed.connect(self.refresh_if_visible)

    def refresh(self, study: Study) -> None:
        raise NotImplementedError

    def reset(self) -> None:
        """Another table has been opened."""
        for card in self.findChildren(Card):
            card.clear()

    def refresh_if_visible(self) -> None:
        if self.isVisible() and self.state.study:
            self.refresh(self.state.study)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh_if_visible()

    def feed_curve(self, card: Card, study: Study, by_class: bool = False) -> None:
        if curve := self.state.growing or (study.fit and study.fit.curve):
            card.present(
                curve, (by_class, study.settings.n_trees), lambda: curve_chart(study, curve, by_class)
            )
        else:
            self._outdate(card)

    def feed_fit(self, card: Card, study: Study, describe: Callable[[Fit], Block]) -> None:
        if (fit := study.fit) and not self.state.growing:
            card.present(fit, None, lambda: describe(fit))
        else:
            self._outdate(card)

    def feed_result(
        self,
        card: Card,
        study: Study,
        analysis: Analysis[Result],
        describe: Callable[[Fit, Result], Block],
        options: Hashable = None,
    ) -> None:
        if (fit := study.fit) and (result := study.result(analysis)):
            card.present(result, options, lambda: describe(fit, result))
        else:
            self._outdate(card)

    def _outdate(self, card: Card) -> None:
        if self.state.is_working:
            card.outdate("Working…" if card.block is None else "Updating…", is_passing=True)
        elif self.state.seconds_needed:
            card.outdate("Waiting for Train.")
        elif self.state.can_train:
            card.outdate(
                "Press Train to compute this." if card.block is None else "Out of date. Press Train."
            )
        else:
            card.outdate("Nothing to show." if card.block is None else "Out of date.")
