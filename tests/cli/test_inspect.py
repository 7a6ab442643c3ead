import pytest

FRENCH = (
    "Relevé\nprix;jour;ville;code\n1,5;25/03/2024;Nîmes;007\n2,5;26/03/2024;?;12\n-9;27/03/2024;Lyon;12\n"
)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "t.csv").write_text(FRENCH, "cp1252")
    return tmp_path / "t.csv"


def columns(done):
    return {
        each["name"]: (each["kind"], each["missing"], each.get("mean")) for each in done.json()["columns"]
    }


def test_json_gives_rows_columns_and_notices(run, file):
    done = run("inspect", file, "--json")
    assert done.json()["rows"] == 3
    assert columns(done) == {
        "prix": ("number", 0, -5 / 3),
        "jour": ("date", 0, None),
        "ville": ("category", 1, None),
        "code": ("category", 0, None),
    }
    assert {"title", "codes"} <= {notice["code"] for notice in done.json()["notices"]}


def test_plain_output_names_the_flag_for_the_other_reading(run, file):
    done = run("inspect", file)
    assert "2024-03-25 to 2024-03-27" in done.out
    assert "--read code=number" in done.err


def test_import_options(run, file):
    flags = ["--encoding", "latin-1", "--separator", "semicolon", "--decimal", "comma", "--header-row", 2]
    done = run(
        "inspect", file, "--json", *flags, "--missing", "-9", "--read", "CODE=number", "--read", "jour=text"
    )
    assert [columns(done)[name] for name in ("prix", "code", "jour")] == [
        ("number", 1, 2),
        ("number", 0, 31 / 3),
        ("text", 0, None),
    ]


def test_analyze_takes_the_same_options(run, file):
    assert run("analyze", file, "--json", "--target", "prix", "--missing", "-9").json()["rows_used"] == 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--sheet", "x"], "not a workbook"),
        (["--encoding", "klingon"], "no encoding called"),
        (["--encoding", "utf-8"], "not in the encoding"),
        (["--separator", "two"], "one plain character"),
        (["--header-row", 99], "cannot be in row 99"),
        (["--header-row", 5], "no rows of data"),
        (["--read", "code=big"], "COLUMN=HOW"),
        (["--read", "nothing=number"], "no column called"),
    ],
)
def test_a_wrong_option_exits_with_its_cause(run, file, flags, cause):
    done = run("inspect", file, *flags)
    assert done.code == 2
    assert cause in done.err
