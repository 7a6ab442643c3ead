"""Grows trees, for classes, numbers and survival alike."""

from rfstudio.kernels.class_counts import Stretch, count_children, count_root, label_classes
from rfstudio.kernels.jit import ix, kernel, step
from rfstudio.kernels.layout import WITHHELD, Array, Columns, Membership, Rules, Trees
from rfstudio.kernels.listing import list_rows
from rfstudio.kernels.log_rank import expect_events
from rfstudio.kernels.node_stats import average_values, leaf_value
from rfstudio.kernels.oblique_routing import split_number
from rfstudio.kernels.partition import partition, place_thresholds, record_levels, record_split
from rfstudio.kernels.projecting import partition_along, record_terms
from rfstudio.kernels.random import GROWING, below, start_stream
from rfstudio.kernels.scratch import CLASS_SHIFT, DRAWS_SHIFT, LOW_HALF, NO_CUT, Scratch
from rfstudio.kernels.splitting import choose_split


@kernel
def grow_trees(
    columns: Columns,
    target: Array,
    rules: Rules,
    first_tree: int,
    members: Membership,
    trees: Trees,
    gains: Array,
    scratch: Scratch,
    stop: Array,
) -> int:
    """Grow a tree for each row of `members.draws`, and note the leaves of its in-bag rows.

    `gains` gets each split's fall in impurity, weighted by its share of the draws, in the order of the
    splits' children. Returns how much of
    `trees.level_sets` is in use. Once `stop` is set, the output is incomplete and must be discarded.
    """
    n_stored = n_stored_terms = trees.first_node[0] = 0
    for tree in range(len(members.draws)):
        start_stream(scratch.random, rules.seed, first_tree + tree, GROWING)
        size, root_weight = _load_sample(scratch, members.draws[tree], target, rules)
        root = trees.first_node[tree]
        is_oblique = (
            rules.oblique_every > 0 and (first_tree + tree) // rules.n_parts % rules.oblique_every == 0
        )
        counts = count_root(scratch, size, rules.n_classes)
        _push(scratch.pending, 0, (0, 0, size, 0, 0), counts)
        n_nodes = n_pending = 1
        while n_pending > 0:
            if stop[0]:
                return 0
            n_pending -= 1
            index, start, end, n_constant, depth, counts = _peek(scratch.pending, n_pending)
            if rules.n_classes:
                node = label_classes(scratch, start, end - start, counts)
            elif rules.by_log_rank:
                node = expect_events(scratch, start, end - start)
            else:
                node = average_values(scratch, target, start, end - start)
            feature, cut, direction, n_terms = -1, NO_CUT, 0, 0
            is_large = node.weight >= max(rules.min_split, 2 * rules.min_leaf)
            if is_large and not node.is_pure and depth < rules.max_depth:
                feature, cut, n_constant, direction, n_terms = choose_split(
                    columns, rules, scratch, node, n_constant, is_oblique
                )

            record = trees.nodes[root + index]
            if feature < 0:
                record["left"] = record["test"] = 0
                record["value"] = leaf_value(scratch, node)
                for i in range(start, end):
                    members.leaves[tree, scratch.sampled[ix(i)] & LOW_HALF] = index
                continue
            record["left"] = n_nodes
            split, neighbours = split_number(trees, tree, n_nodes), scratch.neighbours[ix(n_nodes >> 1)]
            if feature == len(columns.width):
                start, middle, record["value"] = partition_along(scratch, direction, n_terms, cut, node)
                record_terms(record, scratch, direction, n_terms, trees, n_stored_terms)
                neighbours[0], n_stored_terms = -1, n_stored_terms + n_terms
            else:
                start, middle, right_rank = partition(columns, feature, cut, scratch, node)
                neighbours[2] = root + index
                record_split(record, columns, feature, cut, right_rank, neighbours)
                if columns.is_category[ix(feature)]:
                    n_stored = record_levels(
                        record, columns, feature, cut, scratch, trees.level_sets, n_stored
                    )
            if rules.oblique_every:
                trees.first_term[ix(split + 1)] = n_stored_terms
            end = start + node.size
            gain = max(cut.score, 0.0) * (2 if node.n_labels == 2 and not rules.by_entropy else 1)
            gains[ix(split)] = gain * node.weight / root_weight
            on_left = on_right = counts
            if rules.n_classes:
                on_left, on_right = count_children(scratch, node, counts[0], start, middle)
            _push(scratch.pending, n_pending, (n_nodes + 1, middle, end, n_constant, depth + 1), on_right)
            _push(scratch.pending, n_pending + 1, (n_nodes, start, middle, n_constant, depth + 1), on_left)
            n_pending += 2
            n_nodes += 2
        place_thresholds(trees.nodes, columns.distinct, scratch.neighbours[: n_nodes >> 1])
        trees.first_node[tree + 1] = root + n_nodes
    return n_stored


@step
def _load_sample(scratch: Scratch, draws: Array, target: Array, rules: Rules) -> tuple[int, int]:
    """Reset the scratch for a new tree. Return its number of distinct rows and of draws."""
    features = scratch.features
    for feature in range(len(features)):
        features[feature] = feature
    for place in range(rules.features_per_tree if rules.features_per_tree < len(features) else 0):
        other = place + below(scratch.random, len(features) - place)
        features[place], features[other] = features[other], features[place]
    rows, weight = scratch.chosen, 0
    size = list_rows(draws, rows, True)
    if rules.by_log_rank:
        size = 0
        for row in scratch.follow_up.order:
            rows[ix(size)] = row
            size += 0 < draws[row] < WITHHELD
    for i in range(size):
        row_class, row_draws = int(target[rows[i]]) if rules.n_classes else 0, draws[rows[i]] + 0
        scratch.sampled[i] = row_class << CLASS_SHIFT | row_draws << DRAWS_SHIFT | rows[i] + 0
        weight += row_draws
    return size, weight


@step
def _push(pending: Array, height: int, entry: tuple[int, int, int, int, int], counts: Stretch) -> None:
    for field in range(len(entry)):
        pending[ix(height), field] = entry[field]
    pending[ix(height), 5], pending[ix(height), 6] = counts


@step
def _peek(pending: Array, height: int) -> tuple[int, int, int, int, int, Stretch]:
    entry = pending[ix(height)]
    return entry[0], entry[1], entry[2], entry[3], entry[4], (entry[5], entry[6])
