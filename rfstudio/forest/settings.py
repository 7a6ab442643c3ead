"""How a forest is to be grown."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

from rfstudio.data.dataset import Dataset
from rfstudio.data.schema import Task
from rfstudio.errors import InputError
from rfstudio.kernels.layout import MAX_ROWS, Rules

MAX_TREES = 100_000
MAX_SEED = 2**32 - 1
MAX_SAMPLE_SIZE = 5.0  # times the rows; under 1% of them are then out of bag
FEATURE_RULES = ("sqrt", "log2", "all")
HALF = "half"
DEFAULT_FOLDS = 5


class Sampling(StrEnum):
    BOOTSTRAP = "bootstrap"
    SUBSAMPLE = "subsample"
    COIN_FLIP = "coin-flip"
    ALL_ROWS = "all-rows"


class SplitRule(StrEnum):
    BEST = "best"
    RANDOM = "random"


class Impurity(StrEnum):
    GINI = "gini"  # in regression, the variance
    ENTROPY = "entropy"


class Voting(StrEnum):
    UNIT = "unit"
    AVERAGED = "averaged"
    WEIGHTED = "weighted"


USUAL_SAMPLE_SIZES = {Sampling.BOOTSTRAP: 1.0, Sampling.SUBSAMPLE: 0.632}
_KINDS = {"sampling": Sampling, "split_rule": SplitRule, "impurity": Impurity, "voting": Voting}


@dataclass(frozen=True)
class Settings:
    """None stands for the default, which may depend on the data. `resolved` fills those in."""

    n_trees: int = 500
    features_per_node: int | str | None = None  # a number, or one of FEATURE_RULES
    seed: int = 0
    min_leaf: int = 1  # in draws, like min_split
    min_split: int | None = None  # by default classes grow until pure, and regression stops at five draws
    auto_trees: bool = False  # grow until the error has converged, whatever n_trees says
    sampling: Sampling = Sampling.BOOTSTRAP
    sample_size: float | None = None  # as a share of the rows, or of the groups
    balance: bool = False
    features_per_tree: int | str | None = None  # a number, or HALF
    split_rule: SplitRule = SplitRule.BEST
    impurity: Impurity = Impurity.GINI
    max_depth: int | None = None
    voting: Voting = Voting.UNIT
    n_folds: int | None = None  # judge by cross-validation; the default where no row is out of bag

    def __post_init__(self) -> None:
        # Text equals its member, yet fails the tests by identity that choose what is done.
        for name, kind in _KINDS.items():
            object.__setattr__(self, name, kind(getattr(self, name)))
        if self.n_folds is not None and self.n_folds < 2:
            raise InputError(f"Cross-validation needs at least 2 folds, not {self.n_folds:,}.")
        if self.max_depth is not None and self.max_depth < 1:
            raise InputError(f"The depth limit must be at least 1, not {self.max_depth:,}.")
        if not 1 <= self.n_trees <= MAX_TREES:
            raise InputError(f"The number of trees must be from 1 to {MAX_TREES:,}, not {self.n_trees:,}.")
        if not 0 <= self.seed <= MAX_SEED:
            raise InputError(f"The seed must be from 0 to {MAX_SEED}, not {self.seed}.")
        if self.sample_size is not None:
            most = 1.0 if self.sampling is Sampling.SUBSAMPLE else MAX_SAMPLE_SIZE
            if self.sampling not in USUAL_SAMPLE_SIZES:
                raise InputError(f"Sampling by {self.sampling} has no sample size to set.")
            if not 0 < self.sample_size <= most:
                raise InputError(
                    f"The size of a {self.sampling} must be above 0% and at most {most:.0%} of the rows, "
                    f"not {100 * self.sample_size:g}%."
                )

    @property
    def draws_every_row(self) -> bool:
        is_whole_subsample = self.sampling is Sampling.SUBSAMPLE and self.sample_size == 1
        return self.sampling is Sampling.ALL_ROWS or is_whole_subsample

    @property
    def of_trees(self) -> "Settings":
        """Without their number and their votes: all that decides, with the data, what tree k looks like."""
        return replace(self.of_run, voting=Voting.UNIT)

    @property
    def of_run(self) -> "Settings":
        """Equal for two forests of which one is the start of the other."""
        return replace(self, n_trees=1, auto_trees=False)

    def resolved(self, dataset: Dataset) -> "Settings":
        """With numbers for the defaults, and without what does not apply to this task."""
        has_classes = dataset.n_classes > 0
        per_tree = count_features_per_tree(self.features_per_tree, dataset)
        can_vote_so = has_classes and not (self.voting is Voting.WEIGHTED and self.draws_every_row)
        n_folds = self.n_folds or (DEFAULT_FOLDS if self.draws_every_row else None)
        return replace(
            self,
            features_per_node=count_features_per_node(self.features_per_node, per_tree, dataset.schema.task),
            features_per_tree=per_tree,
            min_split=self.min_split or (2 if has_classes else 6),
            sample_size=self.sample_size or USUAL_SAMPLE_SIZES.get(self.sampling),
            balance=self.balance and dataset.schema.task is Task.CLASSIFICATION,
            impurity=self.impurity if has_classes else Impurity.GINI,
            voting=self.voting if can_vote_so else Voting.UNIT,
            n_folds=min(int(n_folds), dataset.n_units) if n_folds and dataset.n_units > 1 else None,
        )

    def within(self, dataset: Dataset) -> "Settings":
        """With the numbers of features lowered to what there is."""
        per_tree, per_node = self.features_per_tree, self.features_per_node
        if isinstance(per_tree, int) and per_tree >= dataset.n_features:
            per_tree = None
        if isinstance(per_node, int):
            per_node = min(per_node, count_features_per_tree(per_tree, dataset))
        return replace(self, features_per_tree=per_tree, features_per_node=per_node)

    def rules(self, dataset: Dataset) -> Rules:
        """What the kernels need to know."""
        known = self.resolved(dataset)
        assert known.features_per_node and known.features_per_tree and known.min_split
        return Rules(
            seed=int(known.seed),
            n_classes=dataset.n_classes,
            features_per_node=int(known.features_per_node),
            features_per_tree=int(known.features_per_tree),
            min_split=int(known.min_split),
            min_leaf=min(int(known.min_leaf), 2**40),
            max_depth=min(int(known.max_depth or MAX_ROWS), MAX_ROWS),
            random_cuts=known.split_rule is SplitRule.RANDOM,
            by_entropy=known.impurity is Impurity.ENTROPY,
        )


def count_features_per_tree(choice: int | str | None, dataset: Dataset) -> int:
    n_features = dataset.n_features
    if choice is None or isinstance(choice, str):
        return math.ceil(n_features / 2) if choice == HALF else n_features
    return _at_most(choice, n_features, "Features per tree")


def count_features_per_node(choice: int | str | None, n_features: int, task: Task) -> int:
    if choice is None:
        return max(1, n_features // 3) if task is Task.REGRESSION else math.isqrt(n_features)
    if isinstance(choice, str):
        log2 = max(1, math.ceil(math.log2(n_features)))
        return {"sqrt": math.isqrt(n_features), "log2": log2, "all": n_features}[choice]
    return _at_most(choice, n_features, "Features per node")


def _at_most(choice: int, n_features: int, what: str) -> int:
    if not 1 <= choice <= n_features:
        raise InputError(f"{what} must be from 1 to {n_features:,}, the number of features, not {choice:,}.")
    return int(choice)
