"""What is kept of earlier forests, in order to compare with them and to return to them."""

from dataclasses import dataclass, field
from typing import Any

from rfstudio.data.roles import Choices
from rfstudio.data.schema import Schema
from rfstudio.forest.oob import OobCurve
from rfstudio.forest.presets import Preset
from rfstudio.forest.settings import Settings

MAX_RUNS = 100


@dataclass(frozen=True)
class Setup:
    """Equal for equal datasets from one table."""

    schema: Schema
    group: str | None
    held_out: float
    rows_left_out: frozenset[int]
    choices: Choices = field(compare=False)  # which lead to it


@dataclass(frozen=True, eq=False)
class Run:
    number: int
    setup: Setup
    asked: Settings
    settings: Settings  # resolved
    method: Preset | None
    curve: OobCurve

    def is_start_of(self, setup: Setup | None, known: Settings | None) -> bool:
        return known is not None and (self.setup, self.settings.of_run) == (setup, known.of_run)


@dataclass(frozen=True)
class Pick:
    """Features or settings that were chosen by looking at the error, which flatters it from then on."""

    target: str | None
    held_out: float
    dropped: frozenset[str] = frozenset()
    settings: tuple[tuple[str, Any], ...] = ()
    is_by_rank: bool = False  # the features were dropped for their place in importance, not by Boruta
