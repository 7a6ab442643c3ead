import errno

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rfstudio.errors import Cancelled, InputError
from rfstudio.present.spreadsheets import write_table
from rfstudio.progress import Progress
from rfstudio.saving import replacing

FRAME = pd.DataFrame(
    {
        "=name": pd.Categorical(["=1+1", "<b>x</b>", None]),
        "number": [-1.5, np.nan, 2.0],
        "whole": [-3.0, np.nan, 7.0],
        "day": pd.to_datetime(["2020-02-03", None, "1850-01-01"]),
    }
)


def test_csv_keeps_text_inert_and_numbers_plain(tmp_path):
    write_table(FRAME, tmp_path / "t.csv")
    assert (
        tmp_path / "t.csv"
    ).read_text() == "'=name,number,whole,day\n'=1+1,-1.5,-3,2020-02-03\n<b>x</b>,,,\n,2.0,7,1850-01-01\n"


def test_a_workbook_holds_text_as_text_and_numbers_as_numbers(tmp_path):
    write_table(FRAME, tmp_path / "t.xlsx")
    names, first, _, last = openpyxl.load_workbook(tmp_path / "t.xlsx").active.rows
    assert [(cell.value, cell.data_type) for cell in (names[0], *first[:3])] == [
        ("=name", "s"),
        ("=1+1", "s"),
        (-1.5, "n"),
        (-3, "n"),
    ]
    assert (first[3].value.day, last[3].value) == (3, "1850-01-01")


def test_a_full_disk_or_stop_leaves_the_earlier_file_alone(tmp_path):
    path, stopped = tmp_path / "t.csv", Progress()
    path.write_text("earlier")
    with (
        pytest.raises(InputError, match=r"No space left\. The earlier file is unchanged"),
        replacing(path) as draft,
    ):
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left")
    stopped.cancel()
    with pytest.raises(Cancelled):
        write_table(FRAME, path, stopped)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]
