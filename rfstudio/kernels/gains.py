"""Adds up the splits' gains by feature."""

from rfstudio.kernels.jit import ix, kernel
from rfstudio.kernels.layout import FLAG_BITS, Array, Trees


@kernel
def add_gains(trees: Trees, split_gains: Array, totals: Array, n_splits: Array) -> None:
    for tree in range(len(trees.first_node) - 1):
        first_split = (trees.first_node[tree] - tree) >> 1
        for index in range(trees.first_node[tree], trees.first_node[tree + 1]):
            node = trees.nodes[ix(index)]
            if node["left"]:
                totals[ix(node["test"] >> FLAG_BITS)] += split_gains[ix(first_split + (node["left"] >> 1))]
                n_splits[ix(node["test"] >> FLAG_BITS)] += 1
