"""What the user is told about their data, and the one-click changes offered with it."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from rfstudio.data.options import Reading


class Change(Enum):
    USE_COLUMNS = auto()
    IGNORE_COLUMNS = auto()
    READ_COLUMNS = auto()  # the value is a Reading
    READ_FILE = auto()  # the value is the name of an import option and its new value
    SET_TASK = auto()
    SET_TREES = auto()
    SET_GROUP = auto()
    SET_TIME = auto()
    SET_EVENT = auto()  # the value is that of the column
    DECLINE = auto()  # the value is a Safeguard
    RESTORE = auto()  # likewise
    SET_WEIGHT = auto()  # without a column, rows count equally
    ADD_STEP = auto()  # the value is the Step
    REMOVE_STEP = auto()  # likewise
    BALANCE = auto()
    BRING_ROWS_BACK = auto()
    DROP_THRESHOLD = auto()


@dataclass(frozen=True)
class Offer:
    label: str
    change: Change
    value: Any = None
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Notice:
    code: str
    text: str
    column: str | None = None
    offers: tuple[Offer, ...] = ()
    is_warning: bool = False  # the result may mislead, as opposed to a mere account of what was done
    plural: str | None = None  # the text after the names, when several columns share this notice


_READING_LABELS = {
    Reading.NUMBER: "Read as numbers",
    Reading.CATEGORY: "Read as categories",
    Reading.DATE: "Read as dates",
    Reading.DECIMAL_POINT: "Use decimal points",
    Reading.DECIMAL_COMMA: "Use decimal commas",
    Reading.DAY_FIRST: "Read day first",
    Reading.MONTH_FIRST: "Read month first",
    Reading.MERGE_SPELLINGS: "Merge them",
    Reading.KEEP_SPELLINGS: "Keep them apart",
    Reading.MARKS_MISSING: "Treat as missing",
    Reading.KEEP_MARKS: "Keep as a category",
    Reading.HALF_LIMIT: "Read as low or high numbers",
    Reading.LIMITS_MISSING: "Treat as missing",
    Reading.SWAP_DATES: "Swap them back",
    Reading.KEEP_DATES: "Keep them as stored",
    Reading.SAME_UNIT: "Do not convert",
}


def offer_reading(column: str, reading: Reading, label: str | None = None) -> Offer:
    return Offer(label or _READING_LABELS[reading], Change.READ_COLUMNS, reading, (column,))


def offer_option(label: str, option: str, value: Any) -> Offer:
    return Offer(label, Change.READ_FILE, (option, value))
