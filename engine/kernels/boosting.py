"""Least-squares regression trees for gradient boosting, from columns that were sorted once."""

import numpy as np

from ..numerics.trees import LEAF
from .compiling import kernel


@kernel
def grow_regression_tree(
    order: np.ndarray,  # (features, rows) uint32: what sorts each column
    ordered: np.ndarray,  # (features, rows) float32: the sorted columns
    targets: np.ndarray,
    max_depth: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return per node feature, threshold and left child, then the leaf of each row.

    The tree grows a level at a time: one pass over a sorted column serves all of a level's nodes.
    """
    n_features, n_rows = order.shape
    capacity = 2 * n_rows
    feature = np.full(capacity, LEAF, np.int32)
    threshold = np.zeros(capacity, np.float32)
    left_child = np.full(capacity, LEAF, np.int32)
    node_of = np.zeros(n_rows, np.uint32)
    size, seen = np.zeros(capacity, np.uint32), np.zeros(capacity, np.uint32)
    total, running, best = np.zeros(capacity), np.zeros(capacity), np.zeros(capacity)
    last = np.zeros(capacity, np.float32)
    centred = np.empty(n_rows)
    inverse = 1 / np.maximum(np.arange(n_rows + 1), 1)
    first, n_nodes = 0, 1

    for _ in range(max_depth):
        size[:n_nodes], total[:n_nodes], best[:n_nodes] = 0, 0, 1e-14
        best[:first] = 1e300  # leaves of earlier levels stay leaves
        for row in range(n_rows):
            size[node_of[row]] += 1
            total[node_of[row]] += targets[row]
        for row in range(n_rows):
            centred[row] = targets[row] - total[node_of[row]] * inverse[size[node_of[row]]]
        for column in range(n_features):
            for node in range(n_nodes):
                seen[node], running[node] = 0, 0
            for place in range(n_rows):
                row, value = order[column, place], ordered[column, place]
                node = node_of[row]
                on_left, so_far = seen[node], running[node]
                gain = so_far * so_far * (inverse[on_left] + inverse[size[node] - on_left])
                if gain > best[node] and last[node] < value:
                    # The margin gives a tie to the first feature, however the sums were rounded.
                    best[node], feature[node] = gain * (1 + 1e-10), column
                    halfway = np.float32(last[node] / 2 + value / 2)
                    threshold[node] = halfway if halfway < value else last[node]
                seen[node], running[node], last[node] = on_left + 1, so_far + centred[row], value

        level, first = range(first, n_nodes), n_nodes
        for node in level:
            if feature[node] != LEAF:
                left_child[node] = n_nodes
                for place in range(n_rows):
                    row = order[feature[node], place]
                    if node_of[row] == node:
                        node_of[row] = n_nodes + (ordered[feature[node], place] > threshold[node])
                n_nodes += 2
        if first == n_nodes:
            break
    return feature[:n_nodes], threshold[:n_nodes], left_child[:n_nodes], node_of
