"""XGBoost's `hist` trees, for dense data with few rows, where the library is mostly bookkeeping.

A row's gradient and hessian are fixed-point halves of one int64. One addition then updates both,
and sums are exact, so equal splits tie exactly and go to the first feature, as in the library.
Features come in blocks whose histograms stay in the cache, and are the axis that vectorises.
"""

import numpy as np

from ..numerics.trees import LEAF
from .compiling import kernel

MIN_GAIN = 1e-6  # the library's kRtEps
FULL_SCALE = 2.0**30


@kernel
def _score(left: int, total: int, ridge: np.float32, least: int) -> np.float32:
    """Sum G^2 / (H + ridge) over both sides, in fixed-point units; 0 if one is too light."""
    right = total - left
    left_g, right_g = np.float32(np.int32(left >> 32)), np.float32(np.int32(right >> 32))
    left_h, right_h = np.float32(np.int32(left)) + ridge, np.float32(np.int32(right)) + ridge
    score = (left_g * left_g * right_h + right_g * right_g * left_h) / (left_h * right_h)
    return score if min(np.int32(left), np.int32(right)) >= np.int32(least) else np.float32(0)


@kernel
def _strength(packed: int, ridge: np.float32) -> float:
    return float(packed >> 32) ** 2 / (float(np.int32(packed)) + float(ridge))


@kernel
def _fill(
    histograms: np.ndarray, at: int, places: np.ndarray, rows: np.ndarray, packed: np.ndarray
) -> None:
    """Sum `rows` into histograms[at], and take them out of their parent's, which is before it."""
    for block in range(len(places)):
        own = histograms[at, block]
        for i in range(len(own)):
            own[i] = 0
        for row in rows:
            bins, value = places[block, row], packed[row]
            for column in range(len(bins)):
                own[bins[column]] += value
        if at:
            parent = histograms[at - 1, block]
            for i in range(len(own)):
                parent[i] -= own[i]


@kernel
def _best_split(
    histogram: np.ndarray, width: int, total: int, ridge: np.float32, least: int
) -> tuple[int, int, int]:
    """Give the feature, the last bin on the left, and the sum there."""
    running, best = np.empty(width, np.int64), np.empty(width, np.float32)
    top, feature, last_bin, on_left = np.float32(0), LEAF, 0, 0
    levels = histogram.shape[1] // width - 1
    for block in range(len(histogram)):
        for column in range(width):
            running[column], best[column] = 0, 0
        for level in range(levels):
            sums = histogram[block, level * width :]
            for column in range(width):
                running[column] += sums[column]
                best[column] = max(best[column], _score(running[column], total, ridge, least))
        for column in range(width):
            if best[column] > top:
                top, feature = best[column], block * width + column
    left = 0
    for level in range(levels * (feature != LEAF)):
        left += histogram[feature // width, level * width + feature % width]
        if _score(left, total, ridge, least) >= top:
            last_bin, on_left = level, left
            break
    return feature, last_bin, on_left


@kernel
def grow_histogram_tree(
    places: np.ndarray,  # (blocks, rows, width) uint16: bin x width + the feature's place
    gradients: np.ndarray,
    hessians: np.ndarray,
    histograms: np.ndarray,  # (max_depth + 1, blocks, bins x width) int64, as scratch
    limits: tuple[float, float, float],  # reg_lambda, min_child_weight and gamma
    nodes: np.ndarray,  # to fill, for each: feature, last left bin and left child
    leaf_of: np.ndarray,  # to fill, for each row
) -> int:
    """Give the number of nodes."""
    (_, n_rows, width), (reg_lambda, min_child_weight, gamma) = places.shape, limits
    g_unit, h_unit = 1e-12, max(reg_lambda, min_child_weight, 1e-12)
    for row in range(n_rows):
        g_unit, h_unit = g_unit + abs(gradients[row]), h_unit + hessians[row]
    # A power of two keeps four hessians of 1/4 at exactly the default min_child_weight.
    g_unit, h_unit = g_unit / FULL_SCALE, 2 ** np.ceil(np.log2(h_unit)) / FULL_SCALE
    ridge, least = np.float32(reg_lambda / h_unit), max(int(np.ceil(min_child_weight / h_unit)), 1)
    packed, rows, total = np.empty(n_rows, np.int64), np.empty(n_rows, np.uint32), 0
    for row in range(n_rows):
        packed[row] = (round(gradients[row] / g_unit) << 32) + round(hessians[row] / h_unit)
        rows[row], leaf_of[row], total = row, 0, total + packed[row]
    nodes[0, 0], nodes[0, 1], n_nodes = LEAF, 0, 1
    if np.int32(total) >= 2 * least:
        _fill(histograms, 0, places, rows, packed)
    # The node at position i of this stack has its sums in histograms[i].
    stack = [(0, 0, n_rows, 0, total)]
    while stack:
        node, start, stop, depth, total = stack.pop()
        if np.int32(total) < 2 * least:
            continue
        feature, level, left = _best_split(histograms[len(stack)], width, total, ridge, least)
        gain = _strength(left, ridge) + _strength(total - left, ridge) - _strength(total, ridge)
        if feature == LEAF or gain * g_unit**2 / h_unit <= max(MIN_GAIN, gamma):
            continue
        middle = start
        for i in range(start, stop):
            row = rows[i]
            goes_left = places[feature // width, row, feature % width] // width <= level
            rows[i], rows[middle], leaf_of[row] = rows[middle], row, n_nodes + 1 - goes_left
            middle += goes_left
        nodes[node, 0], nodes[node, 1], nodes[node, 2] = feature, level, n_nodes
        small = n_nodes, start, middle, depth + 1, left
        large = n_nodes + 1, middle, stop, depth + 1, total - left
        if middle - start > stop - middle:
            small, large = large, small
        for child in (n_nodes, n_nodes + 1):
            nodes[child, 0], nodes[child, 1] = LEAF, 0
        n_nodes += 2
        if depth + 2 < len(histograms) and max(np.int32(left), np.int32(total - left)) >= 2 * least:
            _fill(histograms, len(stack) + 1, places, rows[small[1] : small[2]], packed)
            stack.append(large)
            stack.append(small)
    return n_nodes
