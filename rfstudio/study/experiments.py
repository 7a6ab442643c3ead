"""Work that grows forests of its own. Its result outlives the present forest, since it proposes the next."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Generic

from rfstudio.analyses.boruta import Decision, Screening, select_features
from rfstudio.analyses.reality import check_reality
from rfstudio.analyses.sweep import Sweep, Swept, sweep_setting
from rfstudio.analyses.tuning import auto_tune
from rfstudio.data.dataset import Dataset
from rfstudio.forest.settings import Settings
from rfstudio.progress import Progress
from rfstudio.study.catalogue import Result
from rfstudio.study.history import Setup


@dataclass(frozen=True)
class Experiment(Generic[Result]):
    name: str
    run: Callable[[Dataset, Settings, Progress, int | None], Result] = field(compare=False)
    varies: tuple[str, ...] = ()  # settings that may change without outdating the result
    options: Hashable = None


@dataclass(frozen=True, eq=False)
class Trial(Generic[Result]):
    setup: Setup
    settings: Settings  # resolved
    result: Result

    def holds_for(self, experiment: Experiment[Result], setup: Setup | None, known: Settings | None) -> bool:
        if known is None or setup != self.setup:
            return False
        varied = {name: getattr(known, name) for name in experiment.varies}
        return (
            known.sampling is self.settings.sampling
            and replace(self.settings, **varied).of_run == known.of_run
        )


def sweep_of(swept: Swept, n_folds: int | None = None) -> Experiment[Sweep]:
    run = partial(sweep_setting, swept=swept, n_folds=n_folds)
    return Experiment("sweep", run, (swept.setting,), (swept, n_folds))


def unconfirmed(trial: Trial[Screening]) -> tuple[str, ...]:
    decided = zip(trial.setup.schema.feature_names, trial.result.decisions, strict=True)
    return tuple(name for name, decision in decided if decision is not Decision.CONFIRMED)


TUNING = Experiment("tuning", auto_tune, ("features_per_node", "split_rule"))
BORUTA = Experiment("selection", select_features, ("features_per_node", "split_rule", "voting"))
REALITY = Experiment("reality", check_reality)
