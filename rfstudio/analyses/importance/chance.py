"""Measures how important a feature can seem by chance, from shadows that compete with the real features."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from rfstudio.analyses.importance.compute import Importance, measure_importance
from rfstudio.constraints import Shape
from rfstudio.data.dataset import Dataset
from rfstudio.forest.ranking import rank_columns, with_rows_of
from rfstudio.forest.settings import MAX_SEED, Settings
from rfstudio.forest.shuffling import shuffled_rows, with_shadows
from rfstudio.forest.training import Trainer
from rfstudio.forest.validation import as_designed
from rfstudio.kernels.layout import Array, Columns
from rfstudio.progress import Progress
from rfstudio.threads import Workers

MAX_ROWS = 5000
_MIN_ROUNDS, _MAX_ROUNDS, _SHADOWS_WANTED = 3, 10, 60_000
_MIN_TREES, _MAX_TREES = 50, 200  # between these, one for each feature
_MAX_CELLS, _MIN_ROWS = 500_000, 500
_ROWS_PER_CLASS = 250
_FALL_WITH_ROWS = 0.4  # the MDA of noise falls about as the root of the rows; this is a little more careful
_LOWEST_STEP = 0.25  # of the best shadow; lower, a faint echo of a strong cycle would often be named
_DILUTION = 2  # among twice as many features, noise gets half as many splits


@dataclass(frozen=True, eq=False)
class Chance:
    """The highest MDA that noise reaches."""

    level: float
    by_class: Annotated[Array, Shape("classes")]


def settings_for_chance(dataset: Dataset, settings: Settings) -> Settings:
    """Returns resolved settings with no more trees than the check needs. Fewer trees only raise the level."""
    most = min(max(dataset.n_features, _MIN_TREES), _MAX_TREES)
    return replace(as_designed(dataset, settings), n_trees=min(settings.n_trees, most), auto_trees=False)


def count_rounds(n_features: int) -> int:
    """Returns the number of forests. With very many shadows in each, their highest MDA varies little between them."""
    return min(max(_SHADOWS_WANTED // n_features, _MIN_ROUNDS), _MAX_ROUNDS)


def measure_chance(
    dataset: Dataset, originals: Dataset, settings: Settings, progress: Progress, n_threads: int | None
) -> Chance:
    """If the features were selected from more `originals`, as many shadows are selected from theirs."""
    assert isinstance(settings.features_per_node, int) and isinstance(settings.features_per_tree, int)
    random, n_real = np.random.RandomState(settings.seed), dataset.n_features
    most = min(max(_MAX_CELLS // originals.n_features, _MIN_ROWS), MAX_ROWS)
    whole = dataset
    dataset, originals = (each.sample(most, settings.seed, _ROWS_PER_CLASS) for each in (dataset, originals))
    doubled = replace(
        settings,
        features_per_node=2 * settings.features_per_node,
        features_per_tree=2 * settings.features_per_tree,
    )

    def importance_in(
        extended: Dataset, chosen: Settings, part: Progress, ranks: Columns | None = None
    ) -> Importance:
        seeded = replace(chosen, seed=int(random.randint(MAX_SEED, dtype=np.int64)))
        return measure_importance(Trainer(extended, n_threads, ranks).train(seeded, part), part, n_threads)

    progress.begin(text := "Measuring what chance reaches")
    rounds, by_class = [], np.zeros(dataset.n_classes)
    unshuffled = None
    if originals.n_features > dataset.n_rows:  # then ranking takes as long as growing
        with Workers(n_threads) as workers:
            unshuffled = rank_columns(
                with_shadows(dataset, originals, np.arange(dataset.n_rows)), workers, progress
            )
    for turn in range(n_rounds := count_rounds(n_real)):
        part = progress.part(text, turn / n_rounds, (turn + 1) / n_rounds)
        extended = with_shadows(dataset, originals, donors := shuffled_rows(dataset, random))
        ranks = unshuffled and with_rows_of(unshuffled, slice(n_real, None), donors)
        if originals.n_features > n_real:
            mda = importance_in(
                extended,
                Settings(_MAX_TREES, balance=settings.balance, horizon=settings.horizon),
                part,
                ranks,
            ).mda.mean
            luckiest = n_real + np.argsort(-mda[n_real:], kind="stable")[:n_real]
            extended, ranks = extended.part(features=[*range(n_real), *luckiest]), None
        found = importance_in(extended, doubled, part, ranks)
        rounds.append(np.nan_to_num(found.mda.mean))
        if found.class_mda:
            by_class = np.fmax(by_class, np.fmax.reduce(found.class_mda.mean[n_real:]))
    scale = _DILUTION * _share_sampled(dataset, whole) ** _FALL_WITH_ROWS
    real, shadows = np.mean(rounds, axis=0)[:n_real], np.max(rounds, axis=0)[n_real:]
    is_stepwise = dataset.times is not None and originals.n_features == n_real
    level = _step_down(real, shadows) if is_stepwise else shadows.max()
    return Chance(scale * max(float(level), 0), scale * by_class)


def _step_down(real: Array, shadows: Array) -> float:
    """Returns the best shadow of the features that are left once those that beat all shadows are set aside.

    Within a stretch of time, the shadow of a cycle such as the weekday is that cycle again. So it is no noise if
    the cycle matters, and would hide every weaker feature.
    """
    level = shadows.max()
    while (is_left := real <= level).any() and shadows[is_left].max() < level:
        level = shadows[is_left].max()
    return float(max(level, _LOWEST_STEP * shadows.max()))


def _share_sampled(sample: Dataset, whole: Dataset) -> float:
    """Returns the largest share that the sample has of what limits the precision: the units, or any class."""
    if whole.times is not None:
        return 1.0
    return max(
        sample.n_units / whole.n_units, float(np.max(sample.class_sizes / np.maximum(whole.class_sizes, 1)))
    )
