"""A table with its gaps filled, and the filled cells picked out."""

import numpy as np

from rfstudio.analyses.imputation import Filling
from rfstudio.present.blocks import TableBlock
from rfstudio.present.imputation import completed_sentence
from rfstudio.present.selection import with_columns

_DEFINITION = """The rows that had a gap, with the filled cells highlighted. The export has every row.

A filled value is an estimate. Statistics of the completed table look more certain than they are."""


def completed_table(filling: Filling) -> TableBlock:
    rows = np.unique(np.concatenate([np.empty(0, np.int64), *filling.filled.values()]))
    frame = with_columns(filling.frame.iloc[rows], {"Row": rows + 1}, first=True)
    shown_as = dict(zip(filling.frame.columns, frame.columns[1:], strict=True))
    highlights = {shown_as[name]: np.isin(rows, filled) for name, filled in filling.filled.items()}
    return TableBlock(
        "Completed table",
        completed_sentence(filling),
        _DEFINITION,
        frame,
        {},
        None,
        rows,
        highlights=highlights,
    )
