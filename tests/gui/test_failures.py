"""When the computer fails the app, there is a message and the work is as it was."""

import errno
import gc
import os
import shutil
from pathlib import Path

import pytest
from PySide6.QtWidgets import QMessageBox

from rfstudio.errors import Cancelled
from rfstudio.examples import EXAMPLES
from rfstudio.gui.exception_handler import ExceptionHandler
from rfstudio.project.file import open_project
from rfstudio.report import markup


@pytest.fixture
def worked(app, tmp_path):
    """With unsaved work on a table of its own."""
    app.drop(Path(shutil.copy(EXAMPLES[0].path, tmp_path)))
    app.type_at_once("Seed", 5)
    app.settle()
    return app


def said(app):
    app.settle()
    assert app.window.banner.isVisible()
    return app.window.banner.message.text()


def save_as(app, path):
    app.press("Ctrl+Shift+S")
    app.answer_file_dialog(path)
    app.settle()


def fail_with(error):
    def fail(*_, **__):
        raise error

    return fail


def test_a_file_that_vanishes_is_named_and_its_table_can_still_be_saved(worked, tmp_path):
    fit = worked.study.fit
    (tmp_path / "iris.csv").unlink()
    worked.open(tmp_path / "iris.csv")
    assert "“iris.csv” cannot be" in said(worked)
    assert worked.study.fit is fit
    save_as(worked, tmp_path / "kept.rfstudio")
    assert open_project(tmp_path / "kept.rfstudio").fit.oob_error == fit.oob_error


def test_a_folder_that_vanishes_is_named_and_the_work_stays_unsaved(worked, tmp_path):
    (folder := tmp_path / "stick").mkdir()
    save_as(worked, folder / "work.rfstudio")
    worked.type("Seed", 6)
    shutil.rmtree(folder)
    worked.press("Ctrl+S")
    assert "its folder does not exist" in said(worked)
    assert worked.window.session.save_controller.is_dirty


@pytest.mark.parametrize(
    ("owner", "name", "number"),
    [(Path, "touch", errno.EACCES), (os, "fsync", errno.ENOSPC)],
    ids=["read-only", "full"],
)
def test_a_save_that_fails_keeps_the_earlier_file_and_the_window(
    worked, tmp_path, monkeypatch, owner, name, number
):
    save_as(worked, path := tmp_path / "work.rfstudio")
    before = path.read_bytes()
    worked.type("Seed", 6)
    with monkeypatch.context() as patch:  # the tests may run as root, who can write anywhere
        patch.setattr(owner, name, fail_with(OSError(number, os.strerror(number))))
        worked.window.close()
        worked.click("Save", within=worked.window.findChild(QMessageBox))
        worked.wait(worked.window.banner.isVisible)
        assert f"{os.strerror(number)}. The earlier file is unchanged." in said(worked)
    assert worked.window.isVisible()
    assert path.read_bytes() == before
    assert not list(tmp_path.glob(".rfstudio-*"))
    worked.press("Ctrl+S")
    worked.settle()
    assert open_project(path).settings.seed == 6


@pytest.mark.parametrize(
    "place",
    [
        "rfstudio.forest.tree_batch.allocate_scratch",
        "rfstudio.analyses.importance.compute.allocate_shuffle",
        "rfstudio.analyses.proximity_map.compute.Proximity",
        "rfstudio.gui.pages.overview.map_chart",
    ],
)
def test_a_failed_allocation_is_a_message_and_the_next_try_works(worked, tmp_path, monkeypatch, place):
    with ExceptionHandler(worked.window, tmp_path), monkeypatch.context() as patch:
        patch.setattr(place, fail_with(MemoryError()))
        worked.type("Seed", 6)
        assert "not enough memory" in said(worked)
    worked.type("Seed", 7)
    worked.settle()
    assert all(card.is_current for card in worked.cards())


@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_long_table_goes_into_a_pdf_or_is_stopped_without_complaint_from_qt(
    worked, tmp_path, monkeypatch, is_stopped
):
    table = markup.table
    monkeypatch.setattr(markup, "table", lambda block: table(block) + "<p>many words</p>" * 600)
    if is_stopped:
        monkeypatch.setattr("rfstudio.render.report_pdf._paint_footer", fail_with(Cancelled()))
    worked.click("Report…")
    worked.answer_file_dialog(tmp_path / "long.pdf")
    worked.settle()
    gc.collect()
    assert (tmp_path / "long.pdf").exists() != is_stopped
