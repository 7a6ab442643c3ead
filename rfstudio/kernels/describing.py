"""Sums up the rows of a node, once, for all the features that will be tried on it.

With two classes the Gini gain is twice the fall in variance of a 0/1 target, so such a node shares
the one-number search of regression. Most nodes of a many-class tree are of that kind.
"""

from rfstudio.kernels.jit import ix, step
from rfstudio.kernels.layout import Array
from rfstudio.kernels.random import below
from rfstudio.kernels.scratch import CLASS_SHIFT, DRAWS_MASK, DRAWS_SHIFT, LOW_HALF, Node, Scratch


@step
def describe_classes(scratch: Scratch, start: int, size: int) -> Node:
    n_labels = 0
    for i in range(size):
        word = scratch.sampled[ix(start + i)]
        row_class = word >> CLASS_SHIFT
        label = scratch.class_label[ix(row_class)]
        if label < 0:
            label = n_labels
            n_labels += 1
            scratch.class_label[ix(row_class)] = label
            scratch.label_class[label] = row_class
            scratch.class_total[label] = 0.0
        draws = float((word >> DRAWS_SHIFT) & DRAWS_MASK)
        scratch.label[i] = label
        scratch.weight[i] = draws
        scratch.class_total[ix(label)] += draws

    weight = squares = 0.0
    for label in range(n_labels):
        scratch.class_label[scratch.label_class[label]] = -1
        weight += scratch.class_total[label]
        squares += scratch.class_total[label] * scratch.class_total[label]
    if n_labels == 2:
        share = scratch.class_total[1] / weight
        for i in range(size):
            scratch.amount[i] = scratch.weight[i] * (scratch.label[i] - share)
    return Node(start, size, weight, n_labels, squares, 0.0, n_labels == 1)


@step
def describe_values(scratch: Scratch, target: Array, start: int, size: int) -> Node:
    # Measuring from one of the node's own values keeps the precision of a target like 1e9 + x.
    origin = target[scratch.sampled[start] & LOW_HALF]
    weight = total = 0.0
    is_pure = True
    for i in range(size):
        word = scratch.sampled[ix(start + i)]
        draws = float((word >> DRAWS_SHIFT) & DRAWS_MASK)
        offset = target[word & LOW_HALF] - origin
        scratch.weight[i] = draws
        scratch.amount[i] = offset
        weight += draws
        total += draws * offset
        is_pure &= offset == 0
    mean = total / weight
    for i in range(size):
        scratch.amount[i] = scratch.weight[i] * (scratch.amount[i] - mean)
    return Node(start, size, weight, 0, 0.0, origin + mean, is_pure)


@step
def leaf_value(scratch: Scratch, node: Node) -> float:
    """The mean, or the commonest class with ties drawn from the tree's own stream."""
    if node.n_labels == 0:
        return node.prediction
    winner, n_tied = 0, 1
    for label in range(1, node.n_labels):
        if scratch.class_total[label] > scratch.class_total[winner]:
            winner, n_tied = label, 1
        elif scratch.class_total[label] == scratch.class_total[winner]:
            n_tied += 1
            if below(scratch.random, n_tied) == 0:
                winner = label
    return float(scratch.label_class[winner])
