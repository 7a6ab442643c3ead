"""Sums up the rows of a node, once, for all the features that will be tried on it.

With two classes the Gini gain is twice the fall in variance of a 0/1 target, so such a node shares
the one-number search of regression. Most nodes of a many-class tree are of that kind.
"""

from rfstudio.kernels.jit import ix, step
from rfstudio.kernels.layout import Array
from rfstudio.kernels.random import below
from rfstudio.kernels.scratch import CLASS_SHIFT, DRAWS_MASK, DRAWS_SHIFT, LOW_HALF, Node, Scratch


@step
def count_classes(scratch: Scratch, start: int, size: int, n_classes: int) -> Node:
    n_labels = 0
    if n_classes == 2:
        n_draws = n_second = 0
        for i in range(size):
            word = scratch.sampled[ix(start + i)]
            draws = (word >> DRAWS_SHIFT) & DRAWS_MASK
            n_draws += draws
            n_second += draws * (word >> CLASS_SHIFT)
        scratch.class_draws[0], scratch.class_draws[1] = n_draws - n_second, n_second
        scratch.label_class[0], scratch.label_class[1] = n_second == n_draws, 1
        n_labels = 1 + (0 < n_second < n_draws)
    else:
        for i in range(size):
            word = scratch.sampled[ix(start + i)]
            before = scratch.class_draws[ix(word >> CLASS_SHIFT)]
            scratch.class_draws[ix(word >> CLASS_SHIFT)] = before + ((word >> DRAWS_SHIFT) & DRAWS_MASK)
            if before == 0:
                scratch.label_class[ix(n_labels)] = word >> CLASS_SHIFT
                n_labels += 1

    weight = squares = 0.0
    for label in range(n_labels):
        row_class = scratch.label_class[label]
        total = scratch.class_total[label] = float(scratch.class_draws[row_class])
        scratch.class_label[row_class], scratch.class_draws[row_class] = label, 0
        weight += total
        squares += total * total
    return Node(start, size, weight, n_labels, squares, scratch.class_total[1] / weight, 0.0, n_labels == 1)


@step
def average_values(scratch: Scratch, target: Array, start: int, size: int) -> Node:
    # Measuring from one of the node's own values keeps the precision of a target like 1e9 + x.
    origin = target[scratch.sampled[ix(start)] & LOW_HALF]
    n_draws, total = 0, 0.0
    is_pure = True
    for i in range(size):
        word = scratch.sampled[ix(start + i)]
        draws = (word >> DRAWS_SHIFT) & DRAWS_MASK
        offset = target[word & LOW_HALF] - origin
        scratch.amount[i] = offset
        n_draws += draws
        total += draws * offset
        is_pure &= offset == 0
    mean = total / n_draws
    return Node(start, size, float(n_draws), 0, 0.0, mean, origin, is_pure)


@step
def label_rows(scratch: Scratch, node: Node) -> None:
    for i in range(node.size):
        word = scratch.sampled[ix(node.start + i)]
        scratch.label[i] = scratch.class_label[ix(word >> CLASS_SHIFT)]
        scratch.weight[i] = (word >> DRAWS_SHIFT) & DRAWS_MASK


@step
def leaf_value(scratch: Scratch, node: Node) -> float:
    """The mean, or the commonest class with ties drawn from the tree's own stream."""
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
