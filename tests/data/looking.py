"""Tables and notices as plain values."""

from rfstudio.data.notices import Change
from rfstudio.data.reading import reopen_table


def cells(table, name):
    series = table.frame[name]
    return series.astype(object).where(series.notna(), None).tolist()


def codes(table):
    return [notice.code for notice in table.notices]


def notice(table, code):
    return next(each for each in table.notices if each.code == code)


def accepting(table, code, index=0):
    """The table after a click on a notice's offer."""
    offer, options = notice(table, code).offers[index], table.origin.options
    if offer.change is Change.READ_COLUMNS:
        return reopen_table(table.origin, options.with_reading(offer.columns, offer.value))
    return reopen_table(table.origin, type(options)(**vars(options) | dict([offer.value])))
