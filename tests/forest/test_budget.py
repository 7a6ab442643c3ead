import re

import pytest

from rfstudio.forest import budget
from rfstudio.forest.budget import WouldNotFit
from rfstudio.forest.grove import Grower
from rfstudio.forest.settings import Settings
from rfstudio.forest.training import Trainer
from tests import tables


@pytest.fixture
def memory(monkeypatch):
    monkeypatch.setattr(budget, "_NEGLIGIBLE", 0)
    return lambda n_bytes: monkeypatch.setattr(budget, "free_memory", lambda: n_bytes)


def test_what_plainly_cannot_fit_is_refused_before_any_tree(memory, monkeypatch):
    memory(100_000_000)
    monkeypatch.delattr(Grower, "grow")
    with pytest.raises(
        WouldNotFit, match=r"100,000 trees on 2,000 rows would need at least 1\.6 GB .* 100 MB is free"
    ):
        Trainer(tables.noise(2000)).train(Settings(100_000))


def test_large_trees_are_refused_after_the_first_and_the_advice_holds(memory):
    memory(20_000_000)
    trainer = Trainer(tables.noise(2000, 3, 0))
    with pytest.raises(WouldNotFit, match=r"would need about .* raise the leaf size") as refusal:
        trainer.train(Settings(1000))
    n_trees = int(re.search(r"Ask for (\d+) trees", str(refusal.value))[1])
    fit = trainer.train(Settings(n_trees))
    assert 10_000_000 < sum(grove.n_bytes for grove in fit.groves) < 20_000_000
    assert trainer.train(Settings(1000, min_leaf=200)).n_trees == 1000


def test_the_estimate_counts_the_trees_of_folds(memory):
    memory(10**12)
    data = tables.noise(500)
    settings = Settings(64, n_folds=4).resolved(data)
    fit = Trainer(data).train(settings)
    held = sum(grove.n_bytes for grove in fit.groves)
    assert held > 4 * sum(grove.n_bytes for grove in tables.grow(data, 64).groves)
    assert (
        budget.check_memory(data, settings, 64)
        < held
        < budget.check_memory(data, settings, 64, fit.groves[0])
        < 1.4 * held
    )


def test_automatic_growth_stops_at_what_fits(memory):
    data, settings = tables.noise(2000), Settings(auto_trees=True)
    memory(10**12)
    assert Trainer(data).train(settings).n_trees > 200
    memory(6_000_000)
    assert Trainer(data).train(settings).n_trees == 200
