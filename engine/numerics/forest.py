"""The random forest (Breiman 2001) that both ranks features and predicts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ..parts import Count, Share, portion
from .trees import UNLIMITED, Trees

MaxFeatures = Literal["sqrt", "log2"] | Count | Share


@dataclass(frozen=True)
class Forest:
    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left_child: np.ndarray
    class_totals: np.ndarray
    in_bag: np.ndarray  # (trees, training rows)
    importances: np.ndarray

    @cached_property
    def trees(self) -> Trees:
        cover = self.class_totals.sum(axis=1)
        nodes = self.feature, self.threshold, self.left_child
        return Trees(self.roots, *nodes, self.class_totals / cover[:, None], cover)

    def predict(
        self, values: np.ndarray, n_trees: int | None = None, max_depth: int | None = None
    ) -> np.ndarray:
        """Give the probabilities of the first `n_trees` trees, each cut off at `max_depth`."""
        return self.trees.total(values, slice(n_trees), max_depth) / len(self.roots[:n_trees])


class SortedColumns:
    """Training data sorted once, for any number of forests on any of its columns."""

    COPIES = 4

    def __init__(self, values: np.ndarray, labels: np.ndarray) -> None:
        by_column = np.ascontiguousarray(values.T, np.float32)
        # Ties may land in any order: no split falls between them.
        self.order = np.argsort(by_column, axis=1).astype(np.uint32)
        self.ordered = np.sort(by_column, axis=1)
        self.labels = labels.astype(np.uint32)

    @cached_property
    def ranks(self) -> np.ndarray:
        ranks = np.empty(self.order.shape, np.uint16 if len(self.labels) < 2**16 else np.uint32)
        np.put_along_axis(ranks, self.order, np.arange(len(self.labels), dtype=ranks.dtype), axis=1)
        return ranks

    @cached_property
    def has_ties(self) -> np.ndarray:
        return (self.ordered[:, 1:] == self.ordered[:, :-1]).any(axis=1)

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
        from ..kernels.forest import grow

        columns = np.arange(len(self.ranks)) if columns is None else columns
        # As in scikit-learn, a class's weight makes its rows likelier to be drawn.
        urn = np.arange(len(self.labels), dtype=np.uint32)
        if class_weights is not None and np.ptp(class_weights):
            urn = urn.repeat(
                np.rint(64 * class_weights / class_weights.min()).astype(int)[self.labels]
            )
        if isinstance(max_features, str):
            max_features = max(1, int(getattr(np, max_features)(len(columns))))
        data = self.ranks, self.ordered, self.has_ties, columns.astype(np.uint32), self.labels
        limits = portion(max_features, len(columns)), max_depth or UNLIMITED, min_leaf
        *trees, gains = grow(*data, int(self.labels.max()) + 1, urn, n_trees, *limits, seed)
        return Forest(*trees, importances=gains / (gains.sum() or 1))
