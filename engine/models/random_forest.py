"""The random forest as a classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..data import Data
from ..forest import UNLIMITED, MaxFeatures, SortedColumns
from ..parts import Count
from .base import ClassWeight, Curves, Fitted, Model, checkpoints, class_weights


@dataclass(eq=False)
class RandomForest(Model):
    """The largest, deepest forest of a path contains all the others."""

    name = "random_forest"
    path_parameters = ("n_estimators", "max_depth")
    copies = SortedColumns.COPIES

    n_estimators: Count = 100
    max_depth: Count | None = None
    max_features: MaxFeatures = "sqrt"
    min_samples_leaf: Count = 1
    class_weight: ClassWeight = None

    @classmethod
    def fit(cls, path: Sequence[Self], data: Data, seed: int) -> Fitted:
        forest = SortedColumns(data.values, data.labels).grow(
            max(model.n_estimators for model in path),
            seed,
            class_weights=class_weights(data.labels, path[0].class_weight),
            max_features=path[0].max_features,
            max_depth=max(model.max_depth or UNLIMITED for model in path),
            min_leaf=path[0].min_samples_leaf,
        )

        def predict(values: np.ndarray) -> list[np.ndarray]:
            return [forest.predict(values, model.n_estimators, model.max_depth) for model in path]

        def curves(position: int) -> Curves:
            model = path[position]
            errors = forest.out_of_bag_errors(data.values, data.labels, model.max_depth)
            points = [(n, float(errors[n - 1])) for n in checkpoints(model.n_estimators)]
            return {"out-of-bag error by trees": points}

        return Fitted(predict, curves)
