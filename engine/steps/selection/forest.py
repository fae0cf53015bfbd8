"""Ranking by one random forest's Gini importance."""

from dataclasses import dataclass

import numpy as np

from ...data import Samples
from ...numerics.forest import SortedColumns
from ...parts import Count
from .anova import f_statistics
from .base import Ranking, Select, sparse_ranking


@dataclass(eq=False, repr=False)
class ForestImportance(Select):
    method = "forest"
    copies = SortedColumns.COPIES

    n_estimators: Count = 500

    def order(self, data: Samples, seed: int) -> Ranking:
        training = SortedColumns(data.whole().values, data.labels)
        by_name = np.argsort(data.features, kind="stable")
        forest = training.grow(self.n_estimators, seed, columns=by_name)
        return sparse_ranking(forest.importances, f_statistics(data), data, "importance")
