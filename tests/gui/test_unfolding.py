import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rfstudio.analyses.registry import UNFOLDED_MAP
from rfstudio.analyses.unfolded_map import compute
from rfstudio.examples import EXAMPLES
from rfstudio.gui.pages.map.scatter import ScatterPart
from rfstudio.project.file import open_project


@pytest.fixture
def held(monkeypatch):
    """Holds the map after its first frame until the event is set."""
    released, embed = threading.Event(), compute._embed

    def slow(start, nearest, proximities, show, progress):
        def show_and_wait(points):
            show(points)
            while not released.wait(0.005):
                progress.check()

        return embed(start, nearest, proximities, show_and_wait, progress)

    monkeypatch.setattr(compute, "_embed", slow)
    return released


def test_the_map_is_watched_as_it_unfolds_and_gives_way_when_it_is_not_wanted(app, held):
    app.example("Iris")
    card = app.space.overview.map
    for end in (lambda: app.check("Unfold the map"), app.window.commands.stop.trigger):
        app.check("Unfold the map")
        app.wait(lambda: card.is_current and card.block.sentence == "Unfolding…")
        end()
        app.settle()
        assert UNFOLDED_MAP not in app.study.results
    assert not card.is_current
    held.set()
    app.click("Train")
    app.settle()
    assert [pin.label for pin in card.block.pins] == ["setosa", "versicolor", "virginica"]


def test_a_lassoed_island_is_mapped_by_itself_and_new_rows_join_their_like(app, tmp_path):
    app.example("Iris")
    page = app.page("Map", "Points")
    app.check("Unfold the map")
    app.check("Mark the prototypes")
    app.settle()
    whole = page.map.block
    assert sum(pin.is_marked for pin in whole.pins) >= 3 and not page.across.isVisible()
    (left, right), (low, high) = (
        np.r_[each[:50].min() - 1, each[:50].max() + 1] for each in (whole.x, whole.y)
    )
    app.lasso(page.map, [(left, low), (right, low), (right, high), (left, high)])
    assert app.window.state.selection.rows.tolist() == list(range(50))
    app.click("Map the selected rows by themselves")
    app.settle()
    assert np.flatnonzero(~np.isnan(page.map.block.x)).tolist() == list(range(50))
    app.click("Back to all rows")
    assert np.array_equal(page.map.block.x, whole.x)
    app.save(tmp_path / "iris.rfstudio")
    assert np.array_equal(open_project(tmp_path / "iris.rfstudio")[UNFOLDED_MAP].coordinates[:, 0], whole.x)

    pd.read_csv(EXAMPLES[0].path)[:5].to_csv(tmp_path / "new.csv", index=False)
    app.window.state.receive(tmp_path / "new.csv")
    app.settle()
    part = app.page("Cases", "New rows")
    app.check("Unfold the map")
    app.settle()
    x, y = part.map.block.x[150:], part.map.block.y[150:]
    assert ((left < x) & (x < right) & (low < y) & (y < high)).tolist() == [True] * 5


def test_a_draft_waits_for_the_results_that_it_was_made_from(app, held):
    app.example("Iris")
    page, state = app.page("Map").findChild(ScatterPart), app.window.state
    app.check("Unfold the map")
    app.wait(lambda: page.map.is_current and page.map.block.sentence == "Unfolding…")
    page.refresh(replace(state.study, results={}))
    assert not page.map.is_current
    held.set()
    app.settle()
