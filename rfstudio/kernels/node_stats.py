"""Sums up the rows of a node, once, for all the features that will be tried on it.

With two classes the Gini gain is twice the fall in variance of a 0/1 target, so such a node shares
the one-number search of regression. Most nodes of a many-class tree are of that kind.
"""

from rfstudio.kernels import simd
from rfstudio.kernels.jit import ix, step
from rfstudio.kernels.layout import Array
from rfstudio.kernels.random import below
from rfstudio.kernels.scratch import CLASS_SHIFT, DRAWS_MASK, DRAWS_SHIFT, LOW_HALF, Node, Scratch
from rfstudio.kernels.simd import WIDE


@step
def average_values(scratch: Scratch, target: Array, start: int, size: int) -> Node:
    """Return the node with mean = sum(draws x (target - origin)) / sum(draws)."""
    # Measuring from one of the node's own values keeps the precision of a target like 1e9 + x.
    origin = target[ix(scratch.sampled[ix(start)] & LOW_HALF)]
    weights = sums = farthest = simd.filled(0.0)
    for i in range(0, size, WIDE):
        is_row = simd.first_wide(size - i)
        words = simd.where(is_row, simd.load(scratch.sampled, start + i), 0)
        draws = simd.as_real((words >> DRAWS_SHIFT) & DRAWS_MASK)
        offsets = simd.where(is_row, simd.take(target, scratch.sampled, start + i) - origin, 0.0)
        simd.store(scratch.amount, i, offsets)
        weights += draws
        sums += draws * offsets
        farthest = simd.larger(farthest, simd.magnitude(offsets))
    weight = simd.total(weights)
    return Node(start, size, weight, 0, 0.0, simd.total(sums) / weight, origin, simd.largest(farthest) == 0)


@step
def label_rows(scratch: Scratch, node: Node) -> None:
    for label in range(node.n_labels):
        scratch.class_label[scratch.label_class[label]] = label
    for i in range(node.size):
        word = scratch.sampled[ix(node.start + i)]
        scratch.label[i] = scratch.class_label[ix(word >> CLASS_SHIFT)]
        scratch.weight[i] = (word >> DRAWS_SHIFT) & DRAWS_MASK


@step
def leaf_value(scratch: Scratch, node: Node) -> float:
    """Return the mean, or the commonest class with ties drawn from the tree's own stream."""
    if node.n_labels == 0:
        return node.origin + node.mean
    winner, n_tied = 0, 1
    for label in range(1, node.n_labels):
        if scratch.class_total[label] > scratch.class_total[winner]:
            winner, n_tied = label, 1
        elif scratch.class_total[label] == scratch.class_total[winner]:
            n_tied += 1
            if below(scratch.random, n_tied) == 0:
                winner = label
    return float(scratch.label_class[winner])
