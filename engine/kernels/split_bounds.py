"""Bound a node's best Gini score on many features at once, so that few need sorting and scanning.

Each row is compared with every other. That is quadratic, but it has no branch and does `LANES`
features in one instruction, so it wins in all but large nodes.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from .compiling import subroutine

LANES, ABREAST = 16, 4  # features, and rows, in one vector
BLOCK = LANES * ABREAST
MIN_SIZE, MAX_SIZE = 5, 256  # of a node
CAPACITY = MAX_SIZE * LANES


@intrinsic
def _weigh_left(context: Any, keys: Any, weights: Any, span: Any, at: Any, left: Any) -> Any:
    """For each of `BLOCK` keys from `at`, sum the weights of the rows in `span` not above it.

    This is `left[i] = sum(weights[j] for j in range(*span) if keys[j * LANES + i % LANES] <=
    keys[i])`, as vectors: numba would not keep the sums in registers.
    """

    def generate(context: Any, build: Any, signature: Any, arguments: Any) -> None:
        keys, weights, span, at, left = arguments

        def vector(array: Any, start: Any, length: int) -> Any:
            data = context.make_array(signature.args[0])(context, build, array).data
            kind = ir.VectorType(ir.IntType(16), length)
            return build.bitcast(build.gep(data, [start]), kind.as_pointer())

        def tiled(array: Any, row: Any, length: int) -> Any:
            part = build.load(vector(array, build.mul(row, row.type(length)), length), align=2)
            order = ir.VectorType(ir.IntType(32), BLOCK)([i % length for i in range(BLOCK)])
            return build.shuffle_vector(part, part, order)

        own = build.load(vector(keys, at, BLOCK), align=2)
        total = cgutils.alloca_once_value(build, zero := own.type(None))
        start, stop = cgutils.unpack_tuple(build, span)
        with cgutils.for_range(build, stop, start) as loop:
            is_left = build.icmp_signed("<=", tiled(keys, loop.index, LANES), own)
            weight = build.select(is_left, tiled(weights, loop.index, 1), zero)
            build.store(build.add(build.load(total), weight), total)
        build.store(build.load(total), vector(left, at, BLOCK), align=2)

    return types.void(keys, weights, span, at, left), generate


@njit(inline="always")
def is_worth_bounding(size: int, n_features: int, n_rows: int) -> bool:
    return MIN_SIZE <= size <= min(MAX_SIZE, 10 * n_features) and n_rows < 2**15  # ranks are int16


@njit(inline="always")
def bounding_scratch(n_classes: int) -> tuple[np.ndarray, ...]:
    keys, left = np.zeros(CAPACITY, np.int16), np.empty(CAPACITY, np.int16)
    by_class, ends = np.empty(MAX_SIZE, np.uint32), np.empty(n_classes, np.int64)
    sums = np.empty((3, CAPACITY), np.float32)  # left weight; left and right squared class weights
    return keys, left, by_class, np.empty(MAX_SIZE, np.int16), ends, sums


@subroutine
def bound_scores(
    ranks: np.ndarray,
    columns: np.ndarray,
    rows: np.ndarray,  # the node's
    labels: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,  # the node's weight in each class
    scratch: tuple[np.ndarray, ...],
    bounds: np.ndarray,  # to fill, for each of `columns`
) -> None:
    """A bound is the best score, to rounding, if the column has no ties and any leaf will do."""
    keys, left, by_class, own_weights, ends, sums = scratch
    size, weight, filled = len(rows), np.float32(0), 0
    for label in range(len(ends)):
        ends[label], weight = 0, weight + np.float32(totals[label])
    for row in rows:
        ends[labels[row]] += 1
    for label in range(len(ends)):
        ends[label], filled = filled, filled + ends[label]
    for row in rows:
        at = np.uint64(ends[labels[row]])
        by_class[at], own_weights[at] = row, weights[row]
        ends[labels[row]] += 1
    padded = (size + ABREAST - 1) // ABREAST * BLOCK
    for first in range(0, len(columns), LANES):
        n_lanes = np.uint64(min(LANES, len(columns) - first))
        for lane in range(n_lanes):
            column = columns[np.uint64(first) + lane]
            for i in range(np.uint64(size)):
                keys[i * np.uint64(LANES) + lane] = ranks[column, by_class[i]]
        for part in range(3):
            for i in range(np.uint64(padded)):
                sums[part, i] = 0
        start = 0
        for label in range(len(ends)):
            if ends[label] > start:
                for block in range(0, padded, BLOCK):
                    _weigh_left(keys, own_weights, (start, ends[label]), block, left)  # pyright: ignore
                start, total = ends[label], np.float32(totals[label])
                for i in range(np.uint64(padded)):
                    below = np.float32(left[i])
                    sums[0, i] += below
                    sums[1, i] += below * below
                    sums[2, i] += (total - below) * (total - below)
        one = np.float32(1)
        for i in range(np.uint64(padded)):
            sides = max(sums[0, i], one), max(weight - sums[0, i], one)
            sums[0, i] = (sums[1, i] * sides[1] + sums[2, i] * sides[0]) / (sides[0] * sides[1])
        for lane in range(n_lanes):
            top = np.float32(0)
            for i in range(np.uint64(size)):
                top = max(top, sums[0, i * np.uint64(LANES) + lane])
            bounds[np.uint64(first) + lane] = top
