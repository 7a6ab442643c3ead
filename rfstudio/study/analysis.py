"""An analysis is about a Study's present forest, and its result goes when that does."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from rfstudio.progress import Progress

if TYPE_CHECKING:
    from rfstudio.study.study import Study

Result = TypeVar("Result")


@dataclass(frozen=True)
class Analysis(Generic[Result]):
    """`run` returns None where the analysis does not apply."""

    name: str
    run: Callable[["Study", Progress, int | None], Result | None] = field(compare=False)
    options: Hashable = None
    needs: tuple["Analysis[Any]", ...] = field(default=(), compare=False)


def with_needs(analyses: Iterable[Analysis[Any]]) -> Iterator[Analysis[Any]]:
    """Each after all that it builds on."""
    for analysis in analyses:
        yield from with_needs(analysis.needs)
        yield analysis


def of_fit(name: str, measure: Callable[..., Result], **options: Hashable) -> Analysis[Result]:
    return Analysis(name, lambda study, *rest: measure(study.fit, *rest, **options), tuple(options.items()))
