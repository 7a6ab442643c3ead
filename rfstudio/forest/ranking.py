"""Encodes the features once as dense ranks, so that growing never compares floats."""

import numpy as np

from rfstudio.data.dataset import Dataset
from rfstudio.kernels.layout import Array, Columns
from rfstudio.progress import Progress
from rfstudio.threads import Workers

_CELLS_PER_BLOCK = 1 << 16
_RANK_TYPES = (np.uint8, np.uint16, np.uint32)


def rank_columns(dataset: Dataset, workers: Workers, progress: Progress) -> Columns:
    step = max(1, _CELLS_PER_BLOCK // dataset.n_rows)
    blocks = (dataset.values[:, start : start + step] for start in range(0, dataset.n_features, step))
    parts = []
    for part in workers.map(_rank_block, blocks):
        progress.check()
        parts.append(part)
    narrow, medium, wide, width, n_distinct, distinct = map(np.concatenate, zip(*parts, strict=True))

    slot = np.empty(len(width), np.uint32)
    for size in np.unique(width):
        slot[width == size] = np.arange(np.count_nonzero(width == size))
    is_category = np.array([feature.levels is not None for feature in dataset.schema.features])
    first_distinct = np.cumsum(n_distinct) - n_distinct
    return Columns(narrow, medium, wide, width, slot, is_category, n_distinct, first_distinct, distinct)


def _rank_block(block: Array) -> tuple[Array, ...]:
    values = np.ascontiguousarray(block.T)
    is_gap = np.isnan(values)
    values = np.where(is_gap, np.inf, values)  # numpy's vectorised sort does not take NaN
    order = np.argsort(values, axis=1)
    ascending = np.take_along_axis(values, order, axis=1)
    is_new = np.ones(values.shape, bool)
    is_new[:, 1:] = ascending[:, 1:] != ascending[:, :-1]
    ranks = np.empty(values.shape, np.uint32)
    np.put_along_axis(ranks, order, np.cumsum(is_new, axis=1, dtype=np.uint32) - 1, axis=1)

    is_new &= ascending != np.inf
    highest = ranks.max(axis=1)
    width = np.select([highest < 1 << 8, highest < 1 << 16], [1, 2], 4).astype(np.uint8)
    by_width = (ranks[width == np.dtype(kind).itemsize].astype(kind) for kind in _RANK_TYPES)
    return *by_width, width, is_new.sum(axis=1, dtype=np.int64), ascending[is_new]
