"""Settles which row holds the names and where the data starts, and says what was skipped."""

from collections.abc import Sequence
from dataclasses import dataclass

from rfstudio import words
from rfstudio.data.limits import Unreadable
from rfstudio.data.notices import Notice, offer_option
from rfstudio.data.options import ImportOptions
from rfstudio.data.top_rows import Row, TopRows

ROWS_EXAMINED = 300


@dataclass(frozen=True)
class Header:
    row: int | None  # from 0
    first_data_row: int
    notices: tuple[Notice, ...]

    @property
    def as_option(self) -> int:
        return 0 if self.row is None else self.row + 1


def find_header(rows: Sequence[Row], options: ImportOptions) -> Header:
    top = TopRows(rows)
    if not top.filled_rows:
        raise Unreadable("it is empty")
    if options.header_row is None:
        names, start = top.names_and_start(options.separator == " ")
    elif options.header_row > len(rows):
        raise Unreadable(
            f"the names cannot be in row {options.header_row:,}; look for them in rows 1 to {len(rows):,}"
        )
    elif options.header_row:
        names, start = options.header_row - 1, options.header_row
    else:
        names, start = None, top.first_wide()

    notices = []
    if above := [index for index in top.filled_rows if index < (start if names is None else names)]:
        notices.append(_skipped_above(top, above, options))
    if names is None and options.header_row is None:
        text = f"Row {start + 1} of the file looks like data, not names, so the columns are called V1, V2, …"
        notices.append(
            Notice("no-header", text, offers=(offer_option("Use it as names", "header_row", start + 1),))
        )
    if names is not None and options.header_row is None and top.is_mostly_values(names):
        text = (
            f"Row {names + 1} of the file ({top.quote(names)}) is taken for names, though it could be data."
        )
        notices.append(
            Notice("numeric-names", text, offers=(offer_option("Read it as data", "header_row", 0),))
        )
    while (
        names is not None and not options.keep_rows and top.is_subheading(start, names) and start <= names + 3
    ):
        text = f"Row {start + 1} of the file ({top.quote(start)}) looks like units or a subheading and is skipped."
        notices.append(Notice("skipped-rows", text, offers=(offer_option("Keep it", "keep_rows", True),)))
        start += 1
    return Header(names, start, tuple(notices))


def _skipped_above(top: TopRows, above: list[int], options: ImportOptions) -> Notice:
    text = f"{words.count(len(above), 'line')} above the table {'is' if len(above) == 1 else 'are'} skipped"
    offer = offer_option(f"Take names from row {above[-1] + 1}", "header_row", above[-1] + 1)
    offers = (offer,) if options.header_row is None else ()
    return Notice(
        "title", f"{text}, from {top.quote(above[0])} in row {above[0] + 1} of the file.", offers=offers
    )
