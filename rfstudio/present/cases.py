"""Single rows: what they are and what the trees made of them."""

import numpy as np
import pandas as pd

from rfstudio import words
from rfstudio.analyses.accuracy import Accuracy
from rfstudio.forest.votes import Votes
from rfstudio.kernels.layout import Array
from rfstudio.present.units import SHORT
from rfstudio.study.catalogue import TEST
from rfstudio.study.study import Study

_CLASSES_SHOWN = 3


def describe_row(accuracy: Accuracy, index: int) -> str:
    dataset, votes, source = accuracy.dataset, accuracy.votes, SHORT[accuracy.unseen]
    classes, actual = dataset.schema.classes, dataset.target[index]
    value = words.shorten(classes[int(actual)]) if classes else words.shorten(f"{actual:,.10g}")
    lines = [f"Row {dataset.rows[index] + 1:,}", f"{words.shorten(dataset.schema.target)}: {value}"]
    if not votes.n_voters[index]:
        lines.append("Never out of bag")
    elif classes:
        shares = votes.totals[index] / votes.totals[index].sum()
        leading = [k for k in np.argsort(-shares, kind="stable")[:_CLASSES_SHOWN] if shares[k]]
        lines.append(
            f"{source} votes: "
            + ", ".join(f"{words.shorten(classes[k], 25)} {shares[k]:.0%}" for k in leading)
        )
    else:
        lines.append(f"{source} prediction: {words.number(votes.predicted[index], 4)}")
    return "\n".join(lines)


def cases_frame(study: Study, n_threads: int | None = None) -> pd.DataFrame:
    """Every row of the table. All trees vote on those that they never drew: held out, or without a target."""
    table, fit, test = study.table, study.fit, study.result(TEST)
    assert fit
    dataset = fit.dataset
    frames = [_cases(dataset.schema.classes, dataset.rows, dataset.target, fit.oob)]
    if len(unlabelled := dataset.rows_without_target(len(table.frame))):
        votes = fit.forest.predict(dataset.schema.encode(table.frame.iloc[unlabelled]), n_threads)
        frames.append(_cases(dataset.schema.classes, unlabelled, np.full(len(unlabelled), np.nan), votes))
    if not (test and len(dataset.held_out)):
        return pd.concat(frames).sort_values("row")
    frame = pd.concat([*frames, cases_of(test)]).sort_values("row")
    return frame.assign(held_out=np.isin(frame["row"] - 1, dataset.held_out))


def cases_of(accuracy: Accuracy) -> pd.DataFrame:
    return _cases(
        accuracy.dataset.schema.classes, accuracy.dataset.rows, accuracy.dataset.target, accuracy.votes
    )


def _cases(classes: tuple[str, ...], rows: Array, actual: Array, votes: Votes) -> pd.DataFrame:
    def named(values: Array) -> Array:
        return np.array([*classes, None])[np.nan_to_num(values, nan=-1).astype(int)] if classes else values

    columns = {"row": rows + 1, "actual": named(actual), "predicted": named(votes.predicted)}
    columns["trees"] = votes.n_voters
    if classes:
        columns["tied"] = votes.tied
        columns |= {f"votes:{name}": share for name, share in zip(classes, votes.shares.T, strict=True)}
    return pd.DataFrame(columns)
