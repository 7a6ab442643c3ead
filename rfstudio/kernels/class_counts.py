"""Keeps the draws of each class for the nodes that wait to be split.

Only the smaller child of a split is counted, and the other gets what is left. A node's counts are a stretch of
`scratch.class_counts` with one word for each class that it holds, in their order: class << CLASS_SHIFT | draws.
"""

from rfstudio.kernels import simd
from rfstudio.kernels.jit import ix, pick, step
from rfstudio.kernels.layout import Array
from rfstudio.kernels.scratch import CLASS_SHIFT, DRAWS_MASK, DRAWS_SHIFT, Node, Scratch
from rfstudio.kernels.simd import WIDE

Stretch = tuple[int, int]  # its start and end


@step
def count_root(scratch: Scratch, size: int, n_classes: int) -> Stretch:
    _count_rows(scratch, 0, size if n_classes else 0)
    end = 0
    for row_class in range(n_classes):
        end = _append(scratch.class_counts, end, row_class, _take_draws(scratch.class_draws, row_class))
    return 0, end


@step
def count_children(
    scratch: Scratch, node: Node, first: int, start: int, middle: int
) -> tuple[Stretch, Stretch]:
    """Put the counts of a node's children in place of its own, which begin at `first`, and return where they are.

    The children's rows begin at `start` and `middle`. The right child waits longer, so its counts come first.
    """
    n_left, n_right = middle - start, node.size - (middle - start)
    is_left = n_left < n_right
    counted, n_counted = pick(is_left, start, middle), min(n_left, n_right)
    if node.n_labels == 2:
        _count_two_classes(scratch, counted, n_counted)
    else:
        _count_rows(scratch, counted, n_counted)
    first_left = first + min(node.n_labels, n_right) + 1
    left_end, right_end = first_left, first
    for label in range(node.n_labels):
        row_class, total = scratch.label_class[label] + 0, int(scratch.class_total[label])
        draws = _take_draws(scratch.class_draws, row_class)
        left = pick(is_left, draws, total - draws)
        left_end = _append(scratch.class_counts, left_end, row_class, left)
        right_end = _append(scratch.class_counts, right_end, row_class, total - left)
    return (first_left, left_end), (first, right_end)


@step
def label_classes(scratch: Scratch, start: int, size: int, counts: Stretch) -> Node:
    """Number the classes of a node from 0, fill `label_class` and `class_total`, and return the node."""
    n_labels, weight, squares = counts[1] - counts[0], 0.0, 0.0
    for label in range(n_labels):
        word = scratch.class_counts[ix(counts[0] + label)]
        draws = float(word & ((1 << CLASS_SHIFT) - 1))
        scratch.label_class[label], scratch.class_total[label] = word >> CLASS_SHIFT, draws
        weight += draws
        squares += draws * draws
    return Node(start, size, weight, n_labels, squares, scratch.class_total[1] / weight, 0.0, n_labels == 1)


@step
def _append(counts: Array, end: int, row_class: int, draws: int) -> int:
    """Append a class if it has draws, and return the new end. It writes there in any case."""
    counts[ix(end)] = row_class << CLASS_SHIFT | draws
    return end + (draws > 0)


@step
def _count_two_classes(scratch: Scratch, start: int, size: int) -> None:
    every = of_second = simd.filled(0)
    for i in range(0, size, WIDE):
        words = simd.load(scratch.sampled, start + i)
        draws = simd.where(simd.first_wide(size - i), (words >> DRAWS_SHIFT) & DRAWS_MASK, 0)
        every += draws
        of_second += simd.where(words >> CLASS_SHIFT == scratch.label_class[1], draws, 0)
    scratch.class_draws[ix(scratch.label_class[0] * WIDE)] = simd.total(every - of_second)
    scratch.class_draws[ix(scratch.label_class[1] * WIDE)] = simd.total(of_second)


@step
def _count_rows(scratch: Scratch, start: int, size: int) -> None:
    """Add rows to `class_draws`. They take turns at a class's counters, so that each need not wait for the last."""
    for first in range(0, size, WIDE):
        for lane in range(WIDE):
            word = pick(first + lane < size, scratch.sampled[ix(start + first + lane)], 0)
            scratch.class_draws[ix((word >> CLASS_SHIFT) * WIDE + lane)] += (word >> DRAWS_SHIFT) & DRAWS_MASK


@step
def _take_draws(counters: Array, row_class: int) -> int:
    draws = 0
    for counter in range(WIDE):
        draws = draws + counters[ix(row_class * WIDE + counter)]
        counters[ix(row_class * WIDE + counter)] = 0
    return draws
