"""Elimination by a forest's Gini importance."""

from dataclasses import dataclass

import numpy as np

from ...data import Data
from ...keys import derive_seed
from ...numerics.forest import Forest, SortedColumns
from ...parts import Count
from .elimination import Elimination, Weigh


@dataclass(eq=False, repr=False)
class RFEForest(Elimination):
    method = "rfe_forest"
    cost = 10
    copies = SortedColumns.COPIES

    n_estimators: Count = 100

    def weigher(self, data: Data, seed: int) -> Weigh:
        training = SortedColumns(data.values, data.labels)

        def weigh(left: np.ndarray) -> tuple[np.ndarray, Forest]:
            forest = training.grow(self.n_estimators, derive_seed(seed, len(left)), columns=left)
            return forest.importances[left], forest

        return weigh
