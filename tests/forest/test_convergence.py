import numpy as np
import pytest

from rfstudio.forest import convergence, training
from rfstudio.forest.convergence import Convergence, measure_convergence, resampled_trees
from rfstudio.forest.settings import Sampling, Settings, Voting
from rfstudio.forest.training import Trainer
from rfstudio.progress import Progress
from tests import naive, tables

every_task = pytest.mark.parametrize("n_classes", tables.TASKS.values(), ids=tables.TASKS)


@pytest.mark.parametrize("n_folds", [None, 3])
@pytest.mark.parametrize(("n_classes", "voting"), [(0, Voting.UNIT), *((4, voting) for voting in Voting)])
def test_the_spread_equals_a_direct_loop(n_classes, voting, n_folds, monkeypatch):
    monkeypatch.setattr(convergence, "_CELLS_PER_BLOCK", 3000)
    fit = tables.grow(tables.mixed(70, n_classes), 9, 2, voting=voting, n_folds=n_folds, min_leaf=5)
    counts = resampled_trees(fit)
    assert (counts.sum(axis=0) == 9 * (n_folds or 1)).all()
    measured = measure_convergence(fit, n_threads=1)
    # Rounding decides between sums of fractions that are equal.
    slack = 1e-9 if voting is Voting.UNIT else 0.02
    assert measured.spread == pytest.approx(naive.resampled_errors(fit, counts).std(ddof=1), rel=slack)
    assert measure_convergence(fit, n_threads=3) == measured


@every_task
def test_the_tolerance_is_half_the_standard_error(n_classes):
    fit = tables.grow(tables.mixed(n_classes=n_classes), 40)
    losses = naive.loss(fit.oob.predicted, fit.dataset.target, n_classes)
    assert measure_convergence(fit).tolerance == pytest.approx(losses.std() / np.sqrt(len(losses)) / 2)


@every_task
def test_identical_trees_have_no_spread_but_too_few_have_not_converged(n_classes):
    data = tables.noise(40, 1, n_classes)
    few, many = (measure_convergence(tables.grow(data, size, sampling=Sampling.ALL_ROWS)) for size in (2, 50))
    assert (few.spread, many.spread) == pytest.approx((0, 0), abs=1e-12)
    assert (few.has_converged, many.has_converged) == (False, True)


@pytest.mark.parametrize(
    ("n_classes", "options"), [(0, {}), (2, {}), (4, {}), (2, {"voting": Voting.AVERAGED, "max_depth": 2})]
)
def test_the_spread_is_within_a_factor_of_two_of_that_across_seeds(n_classes, options):
    data = tables.mixed(150, n_classes)
    fits = [tables.grow(data, 100, seed=seed, **options) for seed in range(25)]
    across_seeds = np.std([fit.oob_error ** (1 if n_classes else 2) for fit in fits], ddof=1)
    assert 0.5 < np.mean([measure_convergence(fit).spread for fit in fits[:4]]) / across_seeds < 2


@pytest.mark.parametrize(("steady", "n_trees"), [({100, 200}, 200), ({100, 400, 800}, 800), (set(), 3200)])
def test_automatic_growth_doubles_until_steady_twice_running(steady, n_trees, monkeypatch):
    def scripted(fit, *_):
        return Convergence(float(fit.n_trees not in steady), 0.5, fit.n_trees)

    monkeypatch.setattr(training, "measure_convergence", scripted)
    fit = tables.grow(tables.noise(10, 1), 7, auto_trees=True)
    assert fit.n_trees == fit.settings.n_trees == n_trees
    assert np.array_equal(fit.curve.sums, tables.grow(fit.dataset, n_trees).curve.sums)


def test_an_easy_table_gets_the_fewest_automatic_trees():
    assert tables.grow(tables.separated(60, 2), auto_trees=True).n_trees == 200


def test_a_stop_while_checking_keeps_the_trees_and_shows_that_more_were_wanted():
    class StopsAtTheCheck(Progress):
        def begin(self, text):
            if "convergence" in text:
                self.cancel()
            super().begin(text)

    fit = Trainer(tables.noise(20), 1).train(Settings(auto_trees=True), StopsAtTheCheck())
    assert (fit.n_trees, fit.settings.n_trees) == (100, 200)
