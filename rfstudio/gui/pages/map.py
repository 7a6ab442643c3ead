"""The proximity map, large, with its options."""

from functools import partial
from typing import Any

from rfstudio.analyses.proximity_map import N_AXES
from rfstudio.gui.page import Page
from rfstudio.gui.state import AppState
from rfstudio.gui.widgets.basics import column, label, row
from rfstudio.gui.widgets.card import Card
from rfstudio.gui.widgets.choice import Choice
from rfstudio.present.proximity_map import Colour, map_chart
from rfstudio.study.catalogue import ALL_TREES_MAP, MAP, Analysis
from rfstudio.study.study import Study


class MapPage(Page):
    title = "Map"

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.colour, self.source = Choice("Colour by", 18), Choice("Proximities", 17)
        self.across, self.up = Choice("Horizontal axis", 5), Choice("Vertical axis", 5)
        for choice in (self.across, self.up):
            choice.offer({axis: f"Axis {axis + 1}" for axis in range(N_AXES)})
        self.source.offer({MAP: "Out of bag", ALL_TREES_MAP: "All trees (optimistic)"})
        self.map = Card("Map of the rows", zoomable=True)
        self.reset()
        self.colour.chosen.connect(self.refresh_if_visible)
        self.across.chosen.connect(partial(self._choose_axis, self.up))
        self.up.chosen.connect(partial(self._choose_axis, self.across))
        self.source.chosen.connect(self.refresh_if_visible)
        captioned = {
            "Colour by": self.colour,
            "Across": self.across,
            "Up": self.up,
            "Proximities": self.source,
        }
        tools = [part for text, choice in captioned.items() for part in (label(text, "muted"), choice, 6)]
        self.setLayout(column(row(*tools, None, spacing=6), (self.map, 1)))

    def reset(self) -> None:
        super().reset()
        self.colour.offer({})
        self.source.value, self.across.value, self.up.value = MAP, 0, 1

    def needs(self, study: Study) -> tuple[Analysis[Any], ...]:
        return (self.source.value,)

    def refresh(self, study: Study) -> None:
        if dataset := study.dataset:
            suffix = " class" if dataset.n_classes else " value"
            outcomes = {each: each.value + ("" if each is Colour.ERROR else suffix) for each in Colour}
            columns = {name: name for name in study.table.columns if name != dataset.schema.target}
            self.colour.offer({**outcomes, **columns})
        axes, colour = options = (self.across.value, self.up.value), self.colour.value
        chart = partial(map_chart, study.table, axes=axes, colour=colour)
        self.feed_result(self.map, study, self.source.value, chart, options)

    def _choose_axis(self, other: Choice) -> None:
        if self.across.value == self.up.value:
            other.value = 1 if other.value == 0 else 0
        self.refresh_if_visible()
