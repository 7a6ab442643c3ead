"""Single rows: what they are and what the trees made of them."""

import numpy as np
import pandas as pd

from rfstudio import words
from rfstudio.data.dataset import Dataset
from rfstudio.data.table import Table
from rfstudio.forest.fit import Fit
from rfstudio.forest.votes import Votes
from rfstudio.kernels.layout import Array

_CLASSES_SHOWN = 3


def describe_row(dataset: Dataset, votes: Votes, index: int) -> str:
    """A few lines about a training row. It takes no Fit, so that a chart does not keep a forest alive."""
    classes, actual = dataset.schema.classes, dataset.target[index]
    value = words.shorten(classes[int(actual)]) if classes else words.shorten(f"{actual:,.10g}")
    lines = [f"Row {dataset.rows[index] + 1:,}", f"{words.shorten(dataset.schema.target)}: {value}"]
    if not votes.n_voters[index]:
        lines.append("Never out of bag")
    elif classes:
        shares = votes.totals[index] / votes.n_voters[index]
        leading = [k for k in np.argsort(-shares, kind="stable")[:_CLASSES_SHOWN] if shares[k]]
        lines.append(
            "OOB votes: " + ", ".join(f"{words.shorten(classes[k], 25)} {shares[k]:.0%}" for k in leading)
        )
    else:
        lines.append(f"OOB prediction: {words.number(votes.predicted[index], 4)}")
    return "\n".join(lines)


def cases_frame(table: Table, fit: Fit, n_threads: int | None = None) -> pd.DataFrame:
    """Every row of the table. Those without a target were never drawn, so all trees vote on them."""
    dataset = fit.dataset
    frame = _cases(fit, dataset.rows, dataset.target, fit.oob)
    unlabelled = dataset.other_rows(len(table.frame))
    if len(unlabelled):
        votes = fit.forest.predict(dataset.schema.encode(table.frame.iloc[unlabelled]), n_threads)
        frame = pd.concat([frame, _cases(fit, unlabelled, np.full(len(unlabelled), np.nan), votes)])
    return frame.sort_values("row")


def _cases(fit: Fit, rows: Array, actual: Array, votes: Votes) -> pd.DataFrame:
    classes = fit.dataset.schema.classes

    def named(values: Array) -> Array:
        return np.array([*classes, None])[np.nan_to_num(values, nan=-1).astype(int)] if classes else values

    columns = {"row": rows + 1, "actual": named(actual), "predicted": named(votes.predicted)}
    columns["trees"] = votes.n_voters
    if classes:
        columns["tied"] = votes.tied
        columns |= {f"votes:{name}": share for name, share in zip(classes, votes.shares.T, strict=True)}
    return pd.DataFrame(columns)
