"""Where the table is within a text file."""

import pandas as pd
import pytest

from rfstudio.data.formats import body
from rfstudio.data.options import Pasted
from rfstudio.data.reading import open_table
from tests.data.looking import accepting, cells, codes, notice

NAMES = "site,depth,mass\n"
ROWS = "north,1.5,10\nsouth,2.5,20\nnorth,3.5,35\nsouth,4.5,40\nnorth,5.5,50\nsouth,6.5,60\n"


@pytest.mark.parametrize(
    ("text", "noticed"),
    [
        ("Samples\n\n" + NAMES + ROWS, ["title"]),
        ("Samples,,\n,,\n" + NAMES + ROWS, ["title"]),
        ("# made by a logger, v2\n# 2024\n" + NAMES + ROWS, ["title"]),
        ("Operator:,Kim\nRun:,12\nDate:,2024-01-31\n\n" + NAMES + ROWS, ["title"]),
        (",measured,\n" + NAMES + ROWS, ["title"]),
        ("place,size,size\n" + NAMES + ROWS, ["title"]),
        ("sep=,\n" + NAMES + ROWS, []),
        ("\n\n" + NAMES + ROWS + "\n,,\n", []),
        (NAMES + ",m,kg\n" + ROWS, ["skipped-rows"]),
        (NAMES + "name,(m),(kg)\n" + ROWS, ["skipped-rows"]),
        (NAMES + ROWS + "Total,24,215\n", ["skipped-rows"]),
        (NAMES + ROWS + "\nMeasured in spring\n(1) estimated\n", ["skipped-rows"]),
        (
            NAMES + ROWS[:39] + "\nSecond trip\n" + NAMES + ROWS[39:],
            ["skipped-rows", "skipped-rows", "empty-rows"],
        ),
        ((NAMES + ROWS).replace("\n", ",,\n"), []),
        (NAMES + ROWS.replace("\n", ",\n"), []),
        ((NAMES + ROWS).replace(",", "   "), []),
        ("Samples of mud\n" + (NAMES + ROWS).replace(",", " "), ["title"]),
        ((NAMES + ROWS).replace(",", " , "), []),
    ],
)
def test_what_surrounds_a_table_is_left_out_and_accounted_for(read, text, noticed):
    table = read(text)
    pd.testing.assert_frame_equal(table.frame, read(NAMES + ROWS).frame)
    assert codes(table) == noticed


def test_skipped_rows_can_be_kept(read):
    assert cells(accepting(read(NAMES + ROWS + "Total,24,215\n"), "skipped-rows"), "site")[-1] == "Total"


@pytest.mark.parametrize("last", ["west,,\n", "north\n", "Total,1,2\nTotal,3,4\n"])
def test_rows_that_merely_resemble_notes_or_totals_stay(read, last):
    assert len(read(NAMES + ROWS + last).frame) == 6 + last.count("\n")


@pytest.mark.parametrize(
    "rows", [ROWS, "1,2\n3,5\n4,4\n", "a,x\nb,y\na,y\nb,x\na,x\nb,y\na,y\nb,x\na,x\nb,y\n"]
)
def test_a_table_without_names_loses_no_row(read, rows):
    table = read(rows)
    assert (list(table.columns)[:2], len(table.frame)) == (["V1", "V2"], rows.count("\n"))
    assert len(accepting(table, "no-header").frame) == rows.count("\n") - 1


@pytest.mark.parametrize("names", ["site,2019,2020", "0,1,2", "site,depth,2020", "g,m,s"])
def test_names_may_look_like_values(read, names):
    rows = ROWS if names != "0,1,2" else "5,3,9\n2,7,1\n4,4,8\n"
    assert list(read(f"{names}\n{rows}").columns) == names.split(",")


def test_the_header_row_can_be_given(read):
    assert list(read("a,b,c\n" + NAMES + ROWS, header_row=2).columns) == ["site", "depth", "mass"]
    assert len(read(NAMES + ROWS, header_row=0).frame) == 7


def test_blank_and_repeated_names_become_unique(read):
    table = read("a,,a,a (2), b \n1,2,3,4,5\n1,7,8,9,0\n")
    assert list(table.columns) == ["a", "V2", "a (3)", "a (2)", "b"]
    assert codes(table) == ["repeated-name"]


@pytest.mark.parametrize("names", ['"x","y"', '"","x","y"'])
def test_r_s_row_names_get_a_name(read, names):
    table = read(f'{names}\n"Fiat",1.5,"a"\n"Saab",2.5,"b"\n')
    assert table.frame.iloc[1].to_dict() == {"row name": "Saab", "x": 2.5, "y": "b"}


@pytest.mark.parametrize("n_rows", [20, 600_000])
def test_long_and_short_rows_are_named_wherever_they_stand(read, n_rows):
    lines = ["1,2,3"] * n_rows
    long_row = min(body.BLOCK_BYTES // 6 + 1, n_rows - 3)  # the first of a block, which pandas does not check
    lines[long_row], lines[-1] = "1,2,3,4,5", "1,2"
    table = read("a,b,c\n" + "\n".join(lines))
    assert table.frame.iloc[long_row].tolist() == [1, 2, 3, 4, 5]
    assert f"first row {long_row + 1:,}," in notice(table, "long-rows").text
    assert f"first row {n_rows:,}," in notice(table, "short-rows").text


def test_a_stray_quotation_mark_is_named(read):
    assert "row 2 holds 3 lines" in notice(read('a,b\n1,x\n2,"y\n3,z\n4,w"\n5,v\n'), "quote").text
    assert cells(read('a,b\n1,5" nail\n2,x\n'), "b") == ['5" nail', "x"]


def test_pasted_cells_read_like_a_file():
    table = open_table(Pasted("prix\tville\r\n1,5\tNîmes\r\n2,25\tLyon\r\n"))
    assert table.frame.to_dict("list") == {"prix": [1.5, 2.25], "ville": ["Nîmes", "Lyon"]}


@pytest.mark.parametrize("odd", ["x", '5" nail'])
def test_blocks_of_any_size_give_the_same_table(read, monkeypatch, odd):
    text = (
        f"a,b,c\n0,{odd},1\n"
        + "".join(f'{i}.5,"line {i % 3}\r\nand, more",{i}\r\n' for i in range(40))
        + "1,y,007"
    )
    whole = read(text).frame
    assert whole.iloc[[1, -1], 1:].to_numpy().tolist() == [["line 0\nand, more", "0"], ["y", "007"]]
    monkeypatch.setattr(body, "_BLOCK_BYTES_PER_COLUMN", 0)
    for size in (1, 7, 50):
        monkeypatch.setattr(body, "BLOCK_BYTES", size)
        pd.testing.assert_frame_equal(read(text).frame, whole)
