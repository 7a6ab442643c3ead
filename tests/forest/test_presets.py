from dataclasses import replace

import pytest

from rfstudio.forest.presets import PRESETS, RANDOM_FOREST, SINGLE_TREE, method_of
from rfstudio.forest.settings import HALF, Sampling, Settings, SplitRule, Voting
from tests import tables


@pytest.mark.parametrize("preset", PRESETS, ids=lambda preset: preset.key)
def test_a_preset_is_recognised_whichever_came_before(preset):
    for data in (
        tables.noise(10, n_features, n_classes) for n_features in (2, 3, 10) for n_classes in (0, 2)
    ):
        for earlier in PRESETS:
            settings = preset.applied_to(earlier.applied_to(Settings()))
            assert settings == preset.applied_to(Settings())
            assert method_of(settings, data) is method_of(settings.resolved(data), data) is preset


@pytest.mark.parametrize("n_features", [1, 5])
def test_the_defaults_are_a_random_forest(n_features):
    assert method_of(Settings(), tables.noise(10, n_features)) is RANDOM_FOREST


def test_a_preset_keeps_the_settings_that_are_not_its_own():
    own = Settings(70, seed=3, min_leaf=2, balance=True, max_depth=4, voting=Voting.AVERAGED)
    assert RANDOM_FOREST.applied_to(replace(own, sampling=Sampling.SUBSAMPLE, sample_size=0.2)) == own


@pytest.mark.parametrize(
    "settings",
    [
        Settings(split_rule=SplitRule.RANDOM),
        Settings(features_per_tree=HALF),
        Settings(sampling=Sampling.COIN_FLIP),
        replace(SINGLE_TREE.applied_to(Settings()), n_trees=2),
        replace(SINGLE_TREE.applied_to(Settings()), auto_trees=True),
    ],
)
def test_a_mixture_has_no_name(settings):
    assert method_of(settings, tables.noise()) is None
