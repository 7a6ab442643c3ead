"""A skewed target, before and after its logarithm is taken."""

import numpy as np
import pandas as pd
import pytest

from rfstudio.analyses.accuracy.present import mistakes_chart
from rfstudio.analyses.accuracy.verdict import verdict
from rfstudio.analyses.contributions.present import Question, tell_why
from rfstudio.forest.accuracy import measure_accuracy
from rfstudio.progress import Progress
from rfstudio.steps.numbers import Logarithm
from rfstudio.values import short_number
from tests.design.recipes import analyse, plan

RNG = np.random.default_rng(0)
X = RNG.normal(size=300)
COUNTS = pd.DataFrame({"x": X, "y": RNG.poisson(np.exp(1 + 1.5 * X))})


@pytest.mark.parametrize(
    ("target", "steps", "is_offered"),
    [
        (COUNTS["y"], (), True),
        (COUNTS["y"], (Logarithm("y"),), False),
        (COUNTS["y"] - 0.5, (), False),
        (np.exp(0.3 * X), (), False),
        (np.where(X > 2, RNG.uniform(50, 60, 300), 0), (), False),
    ],
    ids=["skewed", "logged already", "negative", "mild", "nearly all zeros"],
)
def test_the_logarithm_is_offered_where_it_would_help(target, steps, is_offered):
    notices = plan(COUNTS.assign(y=target), steps=steps).plan.notices
    assert any(each.code == "skewed" for each in notices) == is_offered


def test_large_values_of_little_weight_call_for_no_logarithm():
    weighted = COUNTS.assign(w=np.where(COUNTS["y"] > COUNTS["y"].quantile(0.9), 1, 1000))
    assert "skewed" not in [each.code for each in plan(weighted, weight="w").plan.notices]


def test_a_logged_target_says_what_its_figures_are():
    study = analyse(COUNTS, steps=(Logarithm("y"),))
    told, why = verdict(study), tell_why(study, 0, Question(), Progress())
    assert f"{told.headline} {told.also} {told.detail}".count("target + 1") == 1
    assert mistakes_chart(measure_accuracy(study.fit)).sentence.endswith("of the target + 1.")
    assert f"stands for {short_number(np.expm1(why.total))}." in why.note
