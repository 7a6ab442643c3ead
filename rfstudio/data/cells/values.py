"""Whether a text is a value rather than a word."""

from functools import lru_cache

from rfstudio.data.cells.spelled_dates import read_date, read_time
from rfstudio.data.cells.spelled_numbers import read_number


@lru_cache(maxsize=1 << 14)
def is_value(text: str) -> bool:
    return any(read(text) is not None for read in (read_number, read_date, read_time))
