"""The table that describes the rows."""

import numpy as np
import pandas as pd

from rfstudio.analyses.description.present import description_table
from tests.design.recipes import analyse


def test_a_number_of_up_to_four_values_is_counted_and_one_of_five_gets_quartiles():
    rows = np.arange(40)
    frame = pd.DataFrame({"grade": np.minimum(rows % 5, 3), "stage": rows // 8, "y": np.sin(rows)})
    table = description_table(analyse(frame, n_trees=5, target="y")).frame
    lines = [(name.strip(), cell) for name, cell in zip(table["Feature"], table["All rows"], strict=True)]
    assert lines[2:] == [
        ("grade", ""),
        *((grade, "8 (20.0%)") for grade in "012"),
        ("3", "16 (40.0%)"),
        ("stage", "2 (1 to 3)"),
    ]
