"""Times a fit with its out-of-bag error, beside scikit-learn with the same settings.

Both get the same array, in which a level is its number and a gap is NaN; scikit-learn splits levels as
numbers. Our time includes ranking the columns. In regression both stop at a node of five, but scikit-learn
counts distinct rows where we count draws, so its trees are the smaller ones.
"""

import statistics
import time

import numpy as np
import sklearn
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from rfstudio.forest.settings import Settings
from rfstudio.forest.training import Trainer
from rfstudio.threads import available_cores
from tests import tables
from tests.benchmarks.cases import GENERATED, chosen_cases, make_parser

LINE = "{:<22}{:>8}{:>9}{:>5}{:>10}{:>11}{:>8}{:>12}{:>15}"


def fit_ours(data, settings, n_threads):
    return Trainer(data, n_threads).train(settings).oob_error


def fit_theirs(data, settings, n_threads):
    rules = settings.rules(data)
    model = (RandomForestClassifier if data.n_classes else RandomForestRegressor)(
        settings.n_trees,
        max_features=rules.features_per_node,
        min_samples_split=rules.min_split,
        min_samples_leaf=rules.min_leaf,
        oob_score=True,
        n_jobs=n_threads,
        random_state=rules.seed,
    ).fit(data.values, data.target)
    if data.n_classes:
        return 1 - model.oob_score_
    return np.sqrt(np.mean((model.oob_prediction_ - data.target) ** 2))


def timed(fit, repeats, *arguments):
    """The shortest of the times, which is the least disturbed, and the error."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        error = fit(*arguments)
        seconds.append(time.perf_counter() - started)
    return min(seconds), error


def main():
    parser = make_parser(__doc__, folder_is_optional=True)
    parser.add_argument("--repeats", type=int, default=1, help="keep the best of this many times")
    options = parser.parse_args()
    settings, n_threads = Settings(options.trees), options.threads or available_cores()
    for fit in (fit_ours, fit_theirs):  # loading kernels and starting pools is not part of a fit
        fit(tables.iris(), Settings(50), n_threads)

    print(f"{settings.n_trees} trees, {n_threads} threads, scikit-learn {sklearn.__version__}")
    heads = ("table", "rows", "features", "p", "ours, s", "sklearn, s", "ratio", "our error", "sklearn error")
    print(LINE.format(*heads))
    ratios = []
    for case, data in chosen_cases(options, GENERATED):
        ours, our_error = timed(fit_ours, options.repeats, data, settings, n_threads)
        theirs, their_error = timed(fit_theirs, options.repeats, data, settings, n_threads)
        ratios.append(theirs / ours)
        shape = (data.n_rows, data.n_features, settings.rules(data).features_per_node)
        figures = (
            f"{ours:.3f}",
            f"{theirs:.3f}",
            f"{ratios[-1]:.1f}",
            f"{our_error:.5g}",
            f"{their_error:.5g}",
        )
        print(LINE.format(case.name, *shape, *figures), flush=True)
    if ratios:
        print(f"Geometric mean of the ratios: {statistics.geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    main()
