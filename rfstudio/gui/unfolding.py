"""Lets a card switch between the plain map and the unfolded one, which it shows while that takes shape."""

from collections.abc import Callable, Hashable
from typing import Any

from rfstudio.analyses.cases.declaration import OTHERS
from rfstudio.analyses.declaration import Analysis
from rfstudio.analyses.unfolded_map.compute import UnfoldedMap
from rfstudio.gui.page import Page
from rfstudio.gui.widgets.basics import check_box
from rfstudio.gui.widgets.card import Card
from rfstudio.present.blocks import Block
from rfstudio.study.study import Study


class UnfoldSwitch:
    """Adds the Unfold box to a card."""

    def __init__(self, page: Page, card: Card) -> None:
        self._page, self._card = page, card
        self.box = check_box("Unfold", lambda _: page.refresh_if_visible(), "Unfold the map")
        self.box.setToolTip("Draws each row among its nearest ones, which shows more than two plain axes can")
        card.add_tool(self.box)
        page.state.opened.connect(lambda: self.box.setChecked(False))

    @property
    def is_on(self) -> bool:
        return self.box.isChecked() and self.box.isEnabled()

    def feed(
        self,
        study: Study,
        analysis: Analysis[UnfoldedMap],
        needs: tuple[Analysis[Any], ...],
        describe: Callable[[UnfoldedMap], Block],
        options: Hashable = None,
    ) -> None:
        """Shows the analysis or its latest frame. `needs` are what else the description draws on."""
        draft = self._page.state.draft
        if analysis not in study.results and draft and draft.of == analysis:
            needs = *needs, OTHERS  # a draft can arrive before this result, which it was made from
            self._page.feed(self._card, study, needs, lambda: describe(draft.result), (draft, options))
        else:
            self._page.feed(self._card, study, (*needs, analysis), lambda: describe(study[analysis]), options)
