"""Where the table is within a text file."""

import pandas as pd
import pytest

from rfstudio.data.formats import body
from rfstudio.data.options import Pasted
from rfstudio.data.reading import open_table
from rfstudio.errors import InputError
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
        (NAMES + ROWS + "Mean,4,36\nSD,1.9,19\n", ["skipped-rows"]),
        (
            NAMES + ROWS[:39] + "Subtotal,7.5,65\n" + ROWS[39:] + "Late total,16.5,150\nTotal,24,215\n",
            ["skipped-rows"],
        ),
        (NAMES + "---,---,---\n" + ROWS, ["skipped-rows"]),
        (
            "TOA5,CR1000,1234\n" + NAMES + "RN,m,kg\n,Avg,Smp\n" + ROWS,
            ["title", "skipped-rows", "skipped-rows"],
        ),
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


@pytest.mark.parametrize(
    "last", ["SD,1,2\n", "Total protein,1,2\n", "west,,\n", "north\n", "Total,1,2\nTotal,3,4\n"]
)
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
    assert f"Row {long_row + 1:,} went" in notice(table, "long-rows").text
    assert f"Row {n_rows:,} ended" in notice(table, "short-rows").text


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


@pytest.mark.parametrize("names", ["north,depth,mass", "site,2020-01-01,2020-02-01"])
def test_names_may_be_a_label_of_their_column_or_dates(read, names):
    table = read(f"{names}\n{ROWS * 3}")
    assert (list(table.columns), len(table.frame), codes(table)) == (names.split(","), 18, [])


def test_names_that_could_be_data_are_pointed_out(read):
    table = read("1,2,3,4\n3,1,4,2\n2,2,1,4\n4,1,1,3\n")
    assert cells(accepting(table, "numeric-names"), "V4") == [4, 2, 4, 3]


@pytest.mark.parametrize(("names", "first"), [("", "east,?,?\n"), (NAMES, "east,<0.1,<5\n")])
def test_a_first_row_without_plain_numbers_is_data(read, names, first):
    table = read(names + first + ROWS)
    assert (table.frame.iloc[0, 0], len(table.frame)) == ("east", 7)


def test_words_after_a_blank_line_do_not_make_a_title_of_the_rows_above(read):
    table = read(NAMES + ROWS + "\nwest,lost,broken\n" + ROWS * 4)
    assert (list(table.columns), len(table.frame)) == (["site", "depth", "mass"], 31)


def test_a_row_is_not_empty_because_its_first_hundred_cells_are(read):
    table = read("," * 120 + "7\n" + "".join(f"{i}.5," * 120 + "8\n" for i in range(9)))
    assert cells(table, "V121") == [7, *[8] * 9]


@pytest.mark.parametrize("rows", ["NA,NA\n1,2\n3,5\n4,4\n", "1,2\n3,5\n4,4\nNA,NA\n"])
def test_a_row_of_gaps_at_either_end_is_accounted_for(read, rows):
    assert notice(read(f"a,b\n{rows}\n"), "empty-rows").text.startswith("1 row ")


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("# site depth mass", ["site", "depth", "mass"]),
        ("site  depth  wet mass", ["site", "depth", "wet mass"]),
    ],
)
def test_names_between_spaces_stay_above_their_columns(read, line, names):
    assert list(read(f"{line}\n{ROWS.replace(',', ' ')}").columns) == names


def test_more_names_than_cells_between_spaces_is_a_warning(read):
    assert notice(read("site depth wet mass\n" + ROWS.replace(",", " ")), "short-rows").is_warning


def test_a_list_within_a_cell_is_not_split(read):
    assert cells(read("tags,y\n" + "a;b;c,1\nd;e;f,2\n" * 9), "tags")[:2] == ["a;b;c", "d;e;f"]


@pytest.mark.parametrize("line", ["sep=", "sep=§"])
def test_an_unusable_declared_separator_is_a_title(read, line):
    assert codes(read(f"{line}\n{NAMES}{ROWS}")) == ["title"]


def test_one_very_long_row_cannot_fill_the_memory(read):
    with pytest.raises(InputError, match="one row has 20,001 cells"):
        read("a,b\n" + "1,2\n" * 1000 + "," * 20_000)


def test_sparse_first_rows_of_a_table_without_names_are_no_title(read):
    assert cells(read("north,,\nsouth,,\n" + ROWS * 3), "V2")[:3] == [None, None, 1.5]


def test_a_sparse_row_does_not_displace_names_of_empty_columns(read):
    table = read("who,town,x,late,later\nAnn,Rome,,,\n" + "".join(f"p{i},t{i},{i},,\n" for i in range(9)))
    assert cells(table, "who")[0] == "Ann"


def test_quoted_separators_do_not_count_against_the_separator(read):
    table = read("mass of 1 egg,isle,stage\n" + '8.5,Dream,"Adult, 1 Egg Stage"\n' * 9)
    assert cells(table, "stage")[0] == "Adult, 1 Egg Stage"


def test_the_row_in_which_pandas_names_its_index_is_not_data(read):
    table = read(",x,x\n,mean,max\nsite,,\n" + ROWS)
    assert (len(table.frame), list(table.columns)[1:]) == (6, ["mean", "max"])


def test_names_in_the_last_of_several_comments(read):
    table = read("# dev X\n# rate 10\n# time temp volt\n" + "0.5 20.7 3.25\n1.5 20.1 4.75\n" * 3)
    assert (list(table.columns), len(table.frame)) == (["time", "temp", "volt"], 6)
