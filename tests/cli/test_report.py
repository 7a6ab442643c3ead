import os
import subprocess
import sys

import pytest

from rfstudio.examples import resource

PENGUINS = resource("examples", "penguins.csv")


def test_a_report_needs_no_screen(tmp_path):
    screenless = {
        name: value for name, value in os.environ.items() if not name.endswith(("DISPLAY", "PLATFORM"))
    }
    flags = [
        "--unsupervised",
        "--trees",
        "20",
        "--json",
        "--with",
        "outliers",
        "--report",
        tmp_path / "r.html",
    ]
    subprocess.run(
        [sys.executable, "-m", "rfstudio", "analyze", PENGUINS, *flags], env=screenless, check=True
    )
    text = (tmp_path / "r.html").read_text("utf-8")
    for phrase in ("Which features matter", "Map of the rows", "Clusters", "Outliers", "--trees 20"):
        assert phrase in text


@pytest.mark.parametrize(("name", "cause"), [("r.docx", ".html or .pdf"), ("no/r.pdf", "does not exist")])
def test_a_bad_name_is_refused_before_training(run, tmp_path, monkeypatch, name, cause):
    monkeypatch.delattr("rfstudio.cli.analyze._compute")
    result = run("analyze", PENGUINS, "--report", tmp_path / name)
    assert result.code == 2 and cause in result.err
