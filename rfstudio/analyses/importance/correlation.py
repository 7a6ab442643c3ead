"""Measures how strongly features go together, whether they are numbers or categories."""

import numpy as np
import pandas as pd

from rfstudio.data.dataset import Dataset
from rfstudio.kernels.layout import Array

CUT = 0.7
_MAX_LEVELS = 20  # the commonest; the rest count as one
_MAX_CONTRASTS = 1200  # of all categories together
_FALSE_LINKS = 0.01  # the chance that any two unrelated features are linked


def correlated_sets(dataset: Dataset) -> Array:
    """Numbers the sets of features whose mean association is at least CUT."""
    from scipy.cluster.hierarchy import fcluster, linkage

    if dataset.n_features < 2:
        return np.zeros(dataset.n_features, np.int64)
    distances = 1 - associations(dataset)[np.triu_indices(dataset.n_features, 1)]
    return np.asarray(fcluster(linkage(distances, "average"), 1 - CUT, "distance"), np.int64)


def associations(dataset: Dataset) -> Array:
    """Returns |Spearman's rho| of two numbers, the correlation ratio of a number's ranks with a category, and
    Cramér's V of two categories, on the rows that have both. What chance could reach counts as 0."""
    from scipy.special import chdtri

    values = dataset.values[: dataset.n_real]
    is_number = np.array([feature.levels is None for feature in dataset.schema.features])
    most = min(_MAX_LEVELS, _MAX_CONTRASTS // max(int(np.count_nonzero(~is_number)), 1))
    ranks = iter(_unit(pd.DataFrame(values[:, is_number]).rank().to_numpy()).T)
    bases = [
        next(ranks)[:, None] if is_number[index] else contrasts(column, most)
        for index, column in enumerate(values.T)
    ]
    widths, stacked = np.array([each.shape[1] for each in bases]), np.hstack(bases)
    starts, is_known = np.cumsum(widths) - widths, (~np.isnan(values)).astype(float)
    squares = np.add.reduceat(np.add.reduceat((stacked.T @ stacked) ** 2, starts), starts, axis=1)
    # The share of a feature's variation that lies in the rows that have the other one too.
    shares = (np.add.reduceat(stacked**2, starts, axis=1) / widths).T @ is_known
    squares /= np.maximum(shares * shares.T, 1e-12)
    freedom, n_rows = widths[:, None] * widths, np.maximum(is_known.T @ is_known - 1, 1)
    distinct, place = np.unique(freedom, return_inverse=True)
    limits = chdtri(distinct, _FALSE_LINKS / max(len(widths) * (len(widths) - 1) / 2, 1))[place]
    return np.sqrt(np.minimum(squares / np.minimum.outer(widths, widths), 1)) * (n_rows * squares > limits)


def contrasts(column: Array, most: int = _MAX_LEVELS) -> Array:
    """Returns centred, orthonormal columns that span a category's commonest levels. A gap is 0 in all."""
    levels, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    kept = levels[np.argsort(-counts, kind="stable")[: max(min(most, len(levels) - 1), 1)]]
    marks = np.where(np.isnan(column)[:, None], np.nan, column[:, None] == (kept if len(kept) else [0]))
    return np.linalg.qr(centred)[0] if (centred := _unit(marks)).any() else centred


def _unit(columns: Array) -> Array:
    is_gap = np.isnan(columns)
    centred = np.where(is_gap, 0, columns - np.nansum(columns, axis=0) / np.maximum((~is_gap).sum(axis=0), 1))
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12))
