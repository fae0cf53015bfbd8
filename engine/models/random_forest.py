"""The random forest as a classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ..data import Data
from ..forest import UNLIMITED, MaxFeatures, SortedColumns
from ..parts import Count
from .base import ClassWeight, Model, Predictor, class_weights


@dataclass(eq=False)
class RandomForest(Model):
    """The largest, deepest forest of a path contains all the others."""

    name = "random_forest"
    path_parameters = ("n_estimators", "max_depth")

    n_estimators: Count = 100
    max_depth: Count | None = None
    max_features: MaxFeatures = "sqrt"
    min_samples_leaf: Count = 1
    class_weight: ClassWeight = None

    @classmethod
    def fit(cls, path: Sequence[Self], data: Data, seed: int) -> Predictor:
        forest = SortedColumns(data.values, data.labels).grow(
            max(model.n_estimators for model in path),
            seed,
            class_weights=class_weights(data.labels, path[0].class_weight),
            max_features=path[0].max_features,
            max_depth=max(model.max_depth or UNLIMITED for model in path),
            min_leaf=path[0].min_samples_leaf,
        )
        return lambda values: [forest.predict(values, m.n_estimators, m.max_depth) for m in path]
