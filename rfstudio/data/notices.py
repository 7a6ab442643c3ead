"""What the user is told about their data, and the one-click changes offered with it."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any


class Change(Enum):
    USE_COLUMNS = auto()
    IGNORE_COLUMNS = auto()
    SET_TASK = auto()
    SET_TREES = auto()


@dataclass(frozen=True)
class Offer:
    label: str
    change: Change
    value: Any = None


@dataclass(frozen=True)
class Notice:
    code: str
    text: str
    column: str | None = None
    offer: Offer | None = None
    is_warning: bool = False  # the result may mislead, as opposed to a mere account of what was done
    plural: str | None = None  # the text after the names, when several columns share this notice
