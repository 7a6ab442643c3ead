"""The named methods, each a way to set the rows, the features and the cuts of a tree."""

from dataclasses import dataclass, replace

from rfstudio.data.dataset import Dataset
from rfstudio.forest.settings import HALF, Sampling, Settings, SplitRule


@dataclass(frozen=True)
class Preset:
    key: str
    name: str
    idea: str
    sampling: Sampling = Sampling.BOOTSTRAP
    features_per_node: str | None = "all"
    features_per_tree: str | None = None
    split_rule: SplitRule = SplitRule.BEST

    def applied_to(self, settings: Settings) -> Settings:
        """Depth, leaf size, impurity, votes, balance and seed stay as they are."""
        if self is SINGLE_TREE:
            settings = replace(settings, n_trees=1, auto_trees=False)
        elif settings.n_trees == 1:
            settings = replace(settings, n_trees=Settings().n_trees)
        return replace(
            settings,
            sampling=self.sampling,
            sample_size=None,
            features_per_node=self.features_per_node,
            features_per_tree=self.features_per_tree,
            split_rule=self.split_rule,
        )


SINGLE_TREE = Preset("single-tree", "Single tree", "One tree, from all rows and features.", Sampling.ALL_ROWS)
SUBSPACES = Preset(
    "subspaces",
    "Random Subspaces",
    "Each tree sees all rows, but only a random half of the features.",
    Sampling.ALL_ROWS,
    features_per_tree=HALF,
)
RANDOM_FOREST = Preset(
    "random-forest",
    "Random forest",
    "Bagging in which each node may choose among only p random features.",
    features_per_node=None,
)
PRESETS = (
    SINGLE_TREE,
    Preset("coin-flip", "Coin-flip masks", "For each tree, a coin decides on each row.", Sampling.COIN_FLIP),
    Preset("subsampling", "Subsampling", "Each tree draws rows without replacement.", Sampling.SUBSAMPLE),
    Preset("bagging", "Bagging", "Each tree draws rows with replacement, and tries all features."),
    SUBSPACES,
    RANDOM_FOREST,
    Preset(
        "extra-trees",
        "Extremely randomised trees",
        "Each tree sees all rows, and each of a node's p features gets one random cut.",
        Sampling.ALL_ROWS,
        None,
        split_rule=SplitRule.RANDOM,
    ),
)


def method_of(settings: Settings, dataset: Dataset) -> Preset | None:
    """The method that these settings are a case of, whatever their sizes; None for a mixture."""
    known = settings.resolved(dataset)
    in_subspaces = known.features_per_tree != dataset.n_features
    tries_all = known.features_per_node == known.features_per_tree
    for preset in sorted(
        PRESETS, key=lambda preset: preset is RANDOM_FOREST, reverse=dataset.n_features == 1
    ):
        if (
            (preset.sampling, preset.split_rule) == (known.sampling, known.split_rule)
            and in_subspaces == (preset is SUBSPACES)
            and (tries_all or preset.features_per_node is None)
            and (preset is not SINGLE_TREE or (known.n_trees == 1 and not known.auto_trees))
        ):
            return preset
    return None
