"""The analyses that a Study can hold."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from rfstudio.analyses.importance import measure_importance
from rfstudio.analyses.proximity_map import draw_map
from rfstudio.forest.fit import Fit
from rfstudio.progress import Progress

Result = TypeVar("Result")


@dataclass(frozen=True)
class Analysis(Generic[Result]):
    name: str
    run: Callable[[Fit, Progress, int | None], Result]


IMPORTANCE = Analysis("importance", measure_importance)
MAP = Analysis("map", draw_map)
ALL_TREES_MAP = Analysis("all-trees-map", partial(draw_map, out_of_bag=False))

OVERVIEW = (IMPORTANCE, MAP)
