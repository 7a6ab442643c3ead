"""The analyses that a Study can hold. Each is about its present forest, and goes when that does."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from rfstudio.analyses.accuracy import Accuracy, measure_accuracy, measure_on_test
from rfstudio.analyses.diversity import measure_diversity
from rfstudio.analyses.importance import measure_importance
from rfstudio.analyses.proximity_map import Distance, draw_map
from rfstudio.analyses.settling import measure_settling
from rfstudio.analyses.tree import Tree, examine_tree
from rfstudio.errors import InputError
from rfstudio.forest.convergence import measure_convergence
from rfstudio.forest.fit import Fit
from rfstudio.progress import Progress

if TYPE_CHECKING:
    from rfstudio.study.study import Study

Result = TypeVar("Result")


@dataclass(frozen=True)
class Analysis(Generic[Result]):
    name: str
    run: Callable[["Study", Progress, int | None], Result | None] = field(
        compare=False
    )  # None: it does not apply
    options: Hashable = None


def _of_fit(name: str, measure: Callable[..., Result], **options: Hashable) -> Analysis[Result]:
    return Analysis(name, lambda study, *rest: measure(study.fit, *rest, **options), tuple(options.items()))


def _test(study: "Study", progress: Progress, n_threads: int | None) -> Accuracy | None:
    rows = study.test and study.test.dataset
    return measure_on_test(study.fit, rows, progress, n_threads) if study.fit and rows else None


def tree_of(number: int) -> Analysis[Tree]:
    def examine(fit: Fit, *_: object, number: int) -> Tree:
        if number >= fit.n_trees:
            raise InputError(f"There is no tree {number + 1:,} among {fit.n_trees:,}.")
        return examine_tree(fit, number)

    return _of_fit("tree", examine, number=number)


ACCURACY = _of_fit("accuracy", lambda fit, *_: measure_accuracy(fit))
TEST = Analysis("test", _test)
CONVERGENCE = _of_fit("convergence", measure_convergence)
IMPORTANCE = _of_fit("importance", measure_importance)
MAP = _of_fit("map", draw_map)
ALL_TREES_MAP = _of_fit("map", draw_map, distance=Distance.ALL_TREES)
DIVERSITY = _of_fit("diversity", measure_diversity)
SETTLING = _of_fit("settling", measure_settling)

VERDICT: tuple[Analysis[Any], ...] = (TEST, CONVERGENCE)
OVERVIEW: tuple[Analysis[Any], ...] = (IMPORTANCE, MAP)
