"""Recursive feature elimination (Guyon et al. 2002) by a forest's Gini importance."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..data import Data
from ..forest import SortedColumns
from ..keys import derive_seed
from ..parts import Count, Share, portion
from .base import best_first
from .select import Select

WIDE = 500


@dataclass(eq=False, repr=False)
class RFEForest(Select):
    """Each round drops the `step` least important features: a count, or a share of those left.

    `auto` is 1, or 0.1 for over 500 features. The rounds do not depend on `keep`: a size that
    falls inside a round is read from that round's importances.
    """

    method = "rfe_forest"

    step: Count | Share | Literal["auto"] = "auto"
    n_estimators: Count = 100

    def rank(self, data: Data, sizes: Sequence[int], seed: int) -> list[np.ndarray]:
        step = self.step if self.step != "auto" else 0.1 if len(data.features) > WIDE else 1
        training = SortedColumns(data.values, data.labels)
        left = np.argsort(data.features, kind="stable")
        rankings: dict[int, np.ndarray] = {}
        while len(rankings) < len(set(sizes)):
            forest = training.grow(self.n_estimators, derive_seed(seed, len(left)), columns=left)
            order = best_first(forest.importances[left], np.arange(len(left)))
            survivors = len(left) - portion(step, len(left))
            for size in sizes:
                if size >= survivors:
                    rankings.setdefault(size, left[order[:size]])
            left = left[np.sort(order[:survivors])]
        return [rankings[size] for size in sizes]
