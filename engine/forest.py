"""The random forest (Breiman 2001) that both ranks features and predicts."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .parts import Count, Share, portion

MaxFeatures = Literal["sqrt", "log2"] | Count | Share
UNLIMITED = 2**31


@dataclass(frozen=True)
class Forest:
    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left_child: np.ndarray
    class_totals: np.ndarray
    importances: np.ndarray

    def predict(
        self, values: np.ndarray, n_trees: int | None = None, max_depth: int | None = None
    ) -> np.ndarray:
        """Give the probabilities of the first `n_trees` trees, each cut off at `max_depth`."""
        from .kernels.forest import vote

        roots = self.roots[:n_trees]
        shares = self.class_totals / self.class_totals.sum(axis=1, keepdims=True)
        values = np.ascontiguousarray(values, np.float32)
        nodes = self.feature, self.threshold, self.left_child, shares
        return vote(values, roots, *nodes, max_depth or UNLIMITED) / len(roots)


class SortedColumns:
    """Training data sorted once, for any number of forests on any of its columns."""

    def __init__(self, values: np.ndarray, labels: np.ndarray) -> None:
        by_column = np.ascontiguousarray(values.T, np.float32)
        order = np.argsort(by_column, axis=1, kind="stable")
        self.ordered = np.take_along_axis(by_column, order, axis=1)
        self.ranks = np.empty(order.shape, np.uint32)
        np.put_along_axis(self.ranks, order, np.arange(len(values), dtype=np.uint32), axis=1)
        self.labels = labels.astype(np.uint32)

    def grow(
        self,
        n_trees: int,
        seed: int,
        *,
        columns: np.ndarray | None = None,
        class_weights: np.ndarray | None = None,
        max_features: MaxFeatures = "sqrt",
        max_depth: int | None = None,
        min_leaf: int = 1,
    ) -> Forest:
        from .kernels.forest import grow

        columns = np.arange(len(self.ranks)) if columns is None else columns
        weights = np.ones(int(self.labels.max()) + 1) if class_weights is None else class_weights
        if isinstance(max_features, str):
            max_features = max(1, int(getattr(np, max_features)(len(columns))))
        data = self.ranks, self.ordered, columns.astype(np.uint32), self.labels, weights
        limits = portion(max_features, len(columns)), max_depth or UNLIMITED, min_leaf
        *trees, gains = grow(*data, n_trees, *limits, seed)
        return Forest(*trees, importances=gains / (gains.sum() or 1))
