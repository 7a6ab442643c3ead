"""The out-of-bag error at the defaults, beside that of R's randomForest where the folder gives it.

The error is the share wrong, or the RMSE. It is close to R's within 0.02, or within 5% for an RMSE.
"""

import statistics

from rfstudio.forest.settings import Settings
from rfstudio.forest.training import Trainer
from tests.benchmarks.cases import chosen_cases, make_parser

LINE = "{:<22}{:>8}{:>9}{:>9}{:>12}{:>10}  {}"


def compare(error, reference, is_regression):
    if abs(error - reference) <= (0.05 * reference if is_regression else 0.02):
        return "close"
    return "better" if error < reference else "WORSE"


def main():
    parser = make_parser(__doc__, folder_is_optional=False)
    parser.add_argument("--seeds", type=int, default=1, help="average over this many seeds, from 0")
    options = parser.parse_args()

    print(LINE.format("table", "rows", "features", "classes", "our error", "R's", "").rstrip())
    for case, data in chosen_cases(options, []):
        trainer = Trainer(data, options.threads)
        errors = [
            trainer.train(Settings(options.trees, seed=seed)).oob_error for seed in range(options.seeds)
        ]
        error, beside = statistics.mean(errors), ("", "")
        if case.r_oob_error is not None:
            beside = (f"{case.r_oob_error:.5g}", compare(error, case.r_oob_error, not data.n_classes))
        shape = (data.n_rows, data.n_features, data.n_classes or "")
        print(LINE.format(case.name, *shape, f"{error:.5g}", *beside).rstrip(), flush=True)


if __name__ == "__main__":
    main()
