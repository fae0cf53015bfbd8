"""Decision trees as flat arrays, whose outputs add up. Forests and boosting all predict by them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

LEAF = -1
UNLIMITED = 2**31


class Trees(NamedTuple):
    roots: np.ndarray
    feature: np.ndarray  # for each node, or LEAF
    threshold: np.ndarray  # a larger value goes right
    left_child: np.ndarray  # the right child follows it
    outputs: np.ndarray  # (nodes, classes)
    cover: np.ndarray  # the weight of the training rows in each leaf

    @classmethod
    def of(cls, state: Mapping[str, Any]) -> "Trees":
        return cls(*(state[name] for name in cls._fields))

    def total(
        self, values: np.ndarray, trees: slice = slice(None), max_depth: int | None = None
    ) -> np.ndarray:
        from ..kernels.forest import vote

        nodes = self.feature, self.threshold, self.left_child, self.outputs
        rows = np.ascontiguousarray(values, np.float32)
        return vote(rows, self.roots[trees], *nodes, max_depth or UNLIMITED)


def joined(parts: Sequence[Trees]) -> Trees:
    starts = np.cumsum([0, *(len(part.feature) for part in parts)], dtype=np.int32)
    shifted = [
        part._replace(roots=part.roots + start, left_child=part.left_child + start)
        for part, start in zip(parts, starts, strict=False)
    ]
    return Trees(*map(np.concatenate, zip(*shifted, strict=True)))


def from_scikit_learn(tree: Any, outputs: np.ndarray) -> Trees:
    """Put the nodes of a `tree_` in breadth-first order, where siblings are neighbours."""
    order, left, right = [0], tree.children_left, tree.children_right
    for node in order:
        order += [left[node], right[node]] if left[node] != LEAF else []
    is_leaf, exact = left[order] == LEAF, tree.threshold[order]
    threshold = exact.astype(np.float32)
    threshold = np.where(threshold > exact, np.nextafter(threshold, np.float32(-np.inf)), threshold)
    feature, left_child = (
        np.where(is_leaf, LEAF, nodes).astype(np.int32)
        for nodes in (tree.feature[order], np.argsort(order)[left[order]])
    )
    cover = tree.weighted_n_node_samples[order]
    return Trees(np.zeros(1, np.int64), feature, threshold, left_child, outputs[order], cover)
