"""Gini trees on bootstrap samples, grown from columns that were sorted once.

A node never sorts. It marks its rows' ranks in a bit set and reads them back in order, and only for
the features whose bound leaves them a chance.
Trees grow breadth first from their own random stream, so the top levels of a deep tree are exactly
the tree that a depth limit would have given.
"""

from typing import Any

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from ..numerics.trees import LEAF
from .compiling import kernel
from .split_bounds import bound_scores, bounding_scratch, is_worth_bounding

ONE = np.uint64(1)
UNROLL = 8  # bits read per test for the end of a word; a test per bit is often mispredicted
# Rows that descend a tree together, so that their loads overlap, and rows that stay in the cache.
ABREAST, STRIP = 16, 512


@intrinsic
def _popcount(typing_context: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@njit(inline="always")
def _mix(bits: np.uint64) -> np.uint64:
    """The SplitMix64 output function (Steele, Lea and Flood 2014)."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@njit(inline="always")
def _draw(stream: np.uint64, limit: int) -> tuple[np.uint64, np.int64]:
    """Advance the stream and draw from range(limit)."""
    stream += np.uint64(0x9E3779B97F4A7C15)
    return stream, np.int64(((_mix(stream) >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32))


@njit(inline="always")
def _look_ahead(stream: np.uint64, pool: np.ndarray, ahead: np.ndarray, swaps: np.ndarray) -> None:
    """Fill `ahead` with the next columns to be drawn, and leave the pool as it was."""
    for i in range(len(ahead)):
        stream, drawn = _draw(stream, len(pool) - i)
        swaps[i] = i + drawn
        ahead[i], pool[swaps[i]] = pool[swaps[i]], pool[i]
    for i in range(len(ahead) - 1, -1, -1):
        pool[swaps[i]] = ahead[i]


@njit(inline="always")
def _sort_places(
    ranks: np.ndarray,
    column: int,
    rows: np.ndarray,
    start: int,
    stop: int,
    marks: np.ndarray,
    row_at: np.ndarray,
    places: np.ndarray,
) -> None:
    """Put the ranks of rows[start:stop] into `places` in order, and their rows into `row_at`."""
    for i in range(np.uint64(start), np.uint64(stop)):
        place = ranks[column, rows[i]]
        marks[np.uint64(place) >> np.uint64(6)] |= ONE << (place & np.uint64(63))
        row_at[place] = rows[i]
    found = np.uint64(0)
    for word in range(np.uint64(len(marks))):
        bits, marks[word] = marks[word], 0
        end = found + _popcount(bits)  # pyright: ignore[reportCallIssue]
        while True:
            for i in range(np.uint64(UNROLL)):
                places[found + i] = (word << np.uint64(6)) + trailing_zeros(bits)
                bits &= bits - ONE
            found += np.uint64(UNROLL)
            if not bits:
                break
        found = end


@kernel
def grow(
    ranks: np.ndarray,  # (features, rows): each row's place in the sorted column
    ordered: np.ndarray,  # (features, rows) float32: the sorted columns
    has_ties: np.ndarray,  # (features,): without any, `ordered` can stay out of the cache
    columns: np.ndarray,  # the features that may be split on
    labels: np.ndarray,  # (rows,) uint32
    n_classes: int,
    urn: np.ndarray,  # the rows to draw bootstrap samples from, repeated to weight them
    n_trees: int,
    max_features: int,
    max_depth: int,
    min_leaf: int,
    seed: int,
) -> tuple[np.ndarray, ...]:
    """Return roots; per node feature, threshold, left child and class totals; bags; gains.

    A right child follows its sibling. The gains are Gini importances, summing to 1 in each tree.
    """
    n_features, n_rows = ranks.shape
    capacity = n_trees * 2 * n_rows  # pages that are never touched cost nothing
    roots = np.empty(n_trees, np.int64)
    feature = np.empty(capacity, np.int32)
    threshold = np.empty(capacity, np.float32)
    left_child = np.empty(capacity, np.int32)
    totals = np.empty((capacity, n_classes))
    bags = np.empty((n_trees, n_rows), np.bool_)
    gains = np.zeros(n_features)

    weights = np.empty(n_rows)
    rows = np.empty(n_rows, np.uint32)
    spans = np.empty((2 * n_rows, 3), np.int64)  # a node's start and stop in `rows`, and its depth
    node_gain = np.empty(2 * n_rows)
    marks = np.zeros((n_rows + 63) // 64, np.uint64)
    row_at = np.empty(n_rows, np.uint32)
    places = np.empty(n_rows + 64, np.uint32)
    scores = np.empty(n_rows)
    left = np.empty(n_classes)
    pool = columns.copy()
    next_columns, swaps = np.empty(max_features, np.uint32), np.empty(max_features, np.uint32)
    scratch, bounds = bounding_scratch(n_classes), np.empty(max_features)
    n_nodes = 0

    for tree in range(n_trees):
        stream = _mix(_mix(np.uint64(seed)) + np.uint64(tree))
        weights[:] = 0
        for _ in range(n_rows):
            stream, drawn = _draw(stream, len(urn))
            weights[urn[drawn]] += 1
        in_bag = 0
        for row in range(n_rows):
            rows[in_bag] = row
            bags[tree, row] = weights[row] > 0
            in_bag += weights[row] > 0
        for i in range(len(pool)):
            pool[i] = columns[i]
        root = roots[tree] = n_nodes
        spans[0, 0], spans[0, 1], spans[0, 2] = 0, in_bag, 0
        n_nodes += 1
        tree_gain = 0.0

        node = root - 1
        while node + 1 < n_nodes:
            node += 1
            start, stop, depth = spans[node - root, 0], spans[node - root, 1], spans[node - root, 2]
            for label in range(n_classes):
                totals[node, label] = 0
            for i in range(start, stop):
                totals[node, labels[rows[i]]] += weights[rows[i]]
            weight, squares, classes_present = 0.0, 0.0, 0
            for label in range(n_classes):
                share = totals[node, label]
                weight += share
                squares += share * share
                classes_present += share > 0
            feature[node], threshold[node], left_child[node] = LEAF, 0, LEAF
            size = stop - start
            if classes_present < 2 or depth >= max_depth or size < 2 * min_leaf:
                continue

            # Gini is least where sum(left^2) / |left| + sum(right^2) / |right| is greatest.
            best, best_column = 0.0, LEAF
            both_pure = weight * (1 - 1e-12)
            best_below = best_above = np.uint32(0)
            bounded, reached = 0, 0.0  # features with a bound, and a score that one of them has
            if is_worth_bounding(size, max_features, n_rows):
                bounded = max_features
                _look_ahead(stream, pool, next_columns, swaps)
                own, by_class = rows[start:stop], totals[node]
                bound_scores(ranks, next_columns, own, labels, weights, by_class, scratch, bounds)
                for i in range(bounded * (min_leaf == 1)):
                    reached = max(reached, bounds[i] * (not has_ties[next_columns[i]]))
            for tried in range(len(pool)):
                # As in scikit-learn, draw on past max_features until some column can split.
                if (tried >= max_features and best_column != LEAF) or best >= both_pure:
                    break
                stream, drawn = _draw(stream, len(pool) - tried)
                column = pool[tried + drawn]
                pool[tried + drawn], pool[tried] = pool[tried], column
                if tried < bounded and bounds[tried] < max(best, reached) * (1 - 1e-5):
                    continue
                _sort_places(ranks, column, rows, start, stop, marks, row_at, places)
                for label in range(n_classes):
                    left[label] = 0
                left_weight, left_squares, right_squares, top = 0.0, 0.0, squares, -1.0
                tied = has_ties[column]
                for i in range(np.uint64(size - min_leaf)):
                    row = row_at[places[i]]
                    moved, moved_label = weights[row], labels[row]
                    before = left[moved_label]
                    left[moved_label] = before + moved
                    left_weight += moved
                    left_squares += moved * (2 * before + moved)
                    right_squares -= moved * (2 * (totals[node, moved_label] - before) - moved)
                    right_weight = weight - left_weight
                    score = left_squares * right_weight + right_squares * left_weight
                    score /= left_weight * right_weight
                    differ = (
                        not tied or ordered[column, places[i]] < ordered[column, places[i + ONE]]
                    )
                    scores[i] = score = score * (differ & (i + ONE >= min_leaf))
                    top = max(top, score)
                if top > best:
                    at = 0
                    while scores[at] != top:
                        at += 1
                    best, best_column = top, np.int64(column)
                    best_below, best_above = places[at], places[at + 1]
            if best_column == LEAF:
                continue

            middle = start
            for i in range(start, stop):
                row = rows[i]
                rows[i], rows[middle] = rows[middle], row
                middle += ranks[best_column, row] <= best_below
            low, high = ordered[best_column, best_below], ordered[best_column, best_above]
            halfway = np.float32(low / 2 + high / 2)
            feature[node], threshold[node] = best_column, halfway if halfway < high else low
            left_child[node] = n_nodes
            child = n_nodes - root
            spans[child, 0], spans[child, 1] = start, middle
            spans[child + 1, 0], spans[child + 1, 1] = middle, stop
            spans[child, 2] = spans[child + 1, 2] = depth + 1
            n_nodes += 2
            node_gain[node - root] = max(best - squares / weight, 0.0)
            tree_gain += node_gain[node - root]

        for node in range(root, n_nodes):
            if feature[node] != LEAF and tree_gain > 0:
                gains[feature[node]] += node_gain[node - root] / tree_gain

    return (
        roots,
        feature[:n_nodes],
        threshold[:n_nodes],
        left_child[:n_nodes],
        totals[:n_nodes],
        bags,
        gains,
    )


@kernel
def vote(
    values: np.ndarray,  # (rows, features) float32
    roots: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    left_child: np.ndarray,
    shares: np.ndarray,  # (nodes, classes)
    max_depth: int,
) -> np.ndarray:
    """Sum over the trees the class shares of the node where each row ends."""
    votes = np.zeros((len(values), shares.shape[1]))
    nodes = np.empty(ABREAST, np.uint32)
    for first in range(0, len(values), STRIP):
        for root in roots:
            for start in range(first, min(first + STRIP, len(values)), ABREAST):
                n, depth, moved = min(ABREAST, len(values) - start), 0, True
                nodes[:] = root
                while moved and depth < max_depth:
                    moved, depth = False, depth + 1
                    for i in range(n):
                        node = nodes[i]
                        if feature[node] != LEAF:
                            value = values[np.uint64(start + i), np.uint32(feature[node])]
                            nodes[i] = left_child[node] + (value > threshold[node])
                            moved = True
                for i in range(n):
                    for label in range(shares.shape[1]):
                        votes[np.uint64(start + i), label] += shares[nodes[i], label]
    return votes
