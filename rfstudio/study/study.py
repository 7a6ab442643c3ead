"""One immutable state of the work. A change returns a new Study without whatever it outdates."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from rfstudio.data.dataset import Dataset
from rfstudio.data.roles import Choices
from rfstudio.data.schema import Schema
from rfstudio.data.table import Table
from rfstudio.forest.fit import Fit
from rfstudio.forest.oob import OobCurve
from rfstudio.forest.settings import Settings
from rfstudio.kernels.layout import Rules
from rfstudio.study.catalogue import Analysis, Result
from rfstudio.study.plan import Plan

MAX_EARLIER_RUNS = 5


@dataclass(frozen=True, eq=False)
class Run:
    """What is kept of a forest for comparison."""

    schema: Schema
    rules: Rules
    curve: OobCurve


@dataclass(frozen=True, eq=False)
class Study:
    table: Table
    choices: Choices = field(default_factory=Choices)
    settings: Settings = field(default_factory=Settings)
    plan: Plan | None = None
    fit: Fit | None = None  # has fewer trees than the settings ask for if it was stopped
    results: Mapping[Analysis[Any], Any] = field(default_factory=dict)
    runs: tuple[Run, ...] = ()

    @property
    def dataset(self) -> Dataset | None:
        return self.plan.dataset if self.plan else None

    @property
    def rules(self) -> Rules | None:
        return self.settings.rules(self.dataset) if self.dataset else None

    @property
    def is_grown(self) -> bool:
        return self.fit is not None and self.fit.n_trees == self.settings.n_trees

    @property
    def earlier_runs(self) -> tuple[Run, ...]:
        """Forests that differ from the present one by more than their number of trees, oldest first."""
        present = (self.dataset.schema, self.rules) if self.dataset else None
        runs = tuple(run for run in self.runs if (run.schema, run.rules) != present)
        # The first stays: dragging p passes many values, and must not push out the run that it started from.
        return runs[:1] + runs[1:][1 - MAX_EARLIER_RUNS :]

    def result(self, analysis: Analysis[Result]) -> Result | None:
        return self.results.get(analysis)

    def with_choices(self, choices: Choices) -> "Study":
        if choices == self.choices:
            return self
        return replace(self, choices=choices, plan=None, fit=None, results={})

    def with_plan(self, plan: Plan) -> "Study":
        settings, runs = self.settings, self.runs
        if dataset := plan.dataset:
            if isinstance(tried := settings.features_per_node, int):
                settings = replace(settings, features_per_node=min(tried, dataset.n_features))
            question = (dataset.schema.target, dataset.schema.task)
            runs = tuple(run for run in runs if (run.schema.target, run.schema.task) == question)
        return replace(self, plan=plan, settings=settings, runs=runs, fit=None, results={})

    def with_settings(self, settings: Settings) -> "Study":
        fit = self.fit
        if fit and (settings.rules(fit.dataset), settings.n_trees) == (fit.rules, fit.n_trees):
            return replace(self, settings=settings)
        return replace(self, settings=settings, fit=None, results={})

    def with_fit(self, fit: Fit) -> "Study":
        run = Run(fit.dataset.schema, fit.rules, fit.curve)
        return replace(self, fit=fit, results={}, runs=(*self.earlier_runs, run))

    def with_result(self, analysis: Analysis[Result], result: Result) -> "Study":
        return replace(self, results={**self.results, analysis: result})
