"""Encodes the features once as dense ranks, so that growing never compares floats."""

import numpy as np

from rfstudio.data.dataset import Dataset
from rfstudio.kernels.layout import Array, Columns
from rfstudio.progress import Progress
from rfstudio.threads import Workers

_CELLS_PER_BLOCK = 1 << 16
_USUAL_SHARE = 0.6
_RANK_TYPES = (np.uint8, np.uint16, np.uint32)


def rank_columns(dataset: Dataset, workers: Workers, progress: Progress) -> Columns:
    step = max(1, _CELLS_PER_BLOCK // dataset.n_rows)
    blocks = (dataset.values[:, start : start + step] for start in range(0, dataset.n_features, step))
    parts = []
    for part in workers.map(_rank_block, blocks):
        progress.check()
        parts.append(part)
    ranks, width, first_byte, usual_rank, n_distinct, distinct = zip(*parts, strict=True)
    block_starts = np.cumsum([0, *map(len, ranks)])
    counts = np.concatenate(n_distinct)
    return Columns(
        ranks=np.concatenate([*ranks, np.zeros(3, np.uint8)]),
        width=np.concatenate(width),
        first_byte=np.concatenate(
            [own + start for own, start in zip(first_byte, block_starts, strict=False)]
        ),
        usual_rank=np.concatenate(usual_rank),
        is_category=np.array([feature.levels is not None for feature in dataset.schema.features]),
        missing_rank=counts,
        first_distinct=np.cumsum(counts) - counts,
        distinct=np.concatenate(distinct),
        most_ranks=int(counts.max()) + 1,
    )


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
    by_width = [
        ranks[width == np.dtype(kind).itemsize].astype(kind).view(np.uint8).ravel() for kind in _RANK_TYPES
    ]
    stored, first_byte = np.argsort(width, kind="stable"), np.empty(len(width), np.int64)
    sizes = width[stored].astype(np.int64) * len(block)
    first_byte[stored] = np.cumsum(sizes) - sizes
    middle = ranks[np.arange(len(ranks)), order[:, len(block) // 2]]  # what most rows share is the median too
    is_usual = np.count_nonzero(ranks == middle[:, None], axis=1) >= _USUAL_SHARE * len(block)
    usual_rank = np.where(is_usual, middle.astype(np.int64), -1)
    return (
        np.concatenate(by_width),
        width,
        first_byte,
        usual_rank,
        is_new.sum(axis=1, dtype=np.int64),
        ascending[is_new],
    )
