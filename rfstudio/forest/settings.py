"""How a forest is to be grown."""

import math
from dataclasses import dataclass

from rfstudio.data.dataset import Dataset
from rfstudio.data.schema import Task
from rfstudio.errors import InputError
from rfstudio.kernels.layout import Rules

MAX_TREES = 100_000
MAX_SEED = 2**32 - 1
MAX_SEED_IN_WINDOW = 2**31 - 1  # Qt's number boxes are signed
FEATURE_RULES = ("sqrt", "log2", "all")


@dataclass(frozen=True)
class Settings:
    n_trees: int = 500
    features_per_node: int | str | None = None  # a number, one of FEATURE_RULES, or the task's default
    seed: int = 0
    min_leaf: int = 1  # in draws, like min_split
    min_split: int | None = None  # by default classes grow until pure, and regression stops at five draws

    def __post_init__(self) -> None:
        if not 1 <= self.n_trees <= MAX_TREES:
            raise InputError(f"The number of trees must be from 1 to {MAX_TREES:,}, not {self.n_trees:,}.")
        if not 0 <= self.seed <= MAX_SEED:
            raise InputError(f"The seed must be from 0 to {MAX_SEED}, not {self.seed}.")

    def rules(self, dataset: Dataset) -> Rules:
        """Everything but the data that decides what tree k looks like."""
        tried = count_features_per_node(self.features_per_node, dataset.n_features, dataset.schema.task)
        min_split = self.min_split or (2 if dataset.n_classes else 6)
        return Rules(int(self.seed), dataset.n_classes, tried, int(min_split), int(self.min_leaf))


def count_features_per_node(choice: int | str | None, n_features: int, task: Task) -> int:
    if choice is None:
        return math.isqrt(n_features) if task is Task.CLASSIFICATION else max(1, n_features // 3)
    if isinstance(choice, str):
        log2 = max(1, math.ceil(math.log2(n_features)))
        return {"sqrt": math.isqrt(n_features), "log2": log2, "all": n_features}[choice]
    if not 1 <= choice <= n_features:
        raise InputError(
            f"Features per node must be from 1 to {n_features:,}, the number of features, not {choice:,}."
        )
    return int(choice)
