"""What chance gives."""

from rfstudio.analyses.reality import N_SHUFFLES
from rfstudio.gui.page import Page
from rfstudio.gui.state import AppState
from rfstudio.gui.widgets.basics import ElidedLabel, column, row
from rfstudio.gui.widgets.card import Card
from rfstudio.gui.widgets.starter import Starter
from rfstudio.present.reality import reality_chart
from rfstudio.study.experiments import REALITY
from rfstudio.study.study import Study


class RealityPart(Page):
    title = "Reality check"

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.chart = Card("Reality check")
        hint = ElidedLabel(
            "muted",
            f"Could this be chance? Grow the forest {N_SHUFFLES} times on a shuffled target and compare.",
        )
        self.setLayout(
            column(row(Starter(state, "Shuffle", lambda: REALITY), (hint, 1)), (self.chart, 1), spacing=6)
        )

    def refresh(self, study: Study) -> None:
        self.feed_finding(
            self.chart, study, REALITY, reality_chart, "Press Shuffle to see what chance gives."
        )
