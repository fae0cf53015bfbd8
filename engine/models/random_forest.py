"""The random forest as a classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..data import Data
from ..numerics.forest import MaxFeatures, SortedColumns
from ..numerics.trees import UNLIMITED, Trees
from ..parts import Count, State
from .base import Additive, ClassWeight, Curves, Model, checkpoints, class_weights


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
    def learn(cls, path: Sequence[Self], data: Data, seed: int) -> State:
        forest = SortedColumns(data.values, data.labels).grow(
            max(model.n_estimators for model in path),
            seed,
            class_weights=class_weights(data.labels, path[0].class_weight),
            max_features=path[0].max_features,
            max_depth=max(model.max_depth or UNLIMITED for model in path),
            min_leaf=path[0].min_samples_leaf,
        )
        return forest.trees._asdict() | {"in_bag": forest.in_bag}

    @classmethod
    def predict(cls, path: Sequence[Self], state: State, values: np.ndarray) -> list[np.ndarray]:
        trees = Trees.of(state)
        return [
            trees.total(values, slice(m.n_estimators), m.max_depth) / m.n_estimators for m in path
        ]

    def curves(self, state: State, data: Data, seed: int) -> Curves:
        """The error on training rows by the trees that never saw them."""
        trees, values = Trees.of(state), np.ascontiguousarray(data.values, np.float32)
        votes, points = np.zeros((len(values), trees.outputs.shape[1])), []
        shown = checkpoints(self.n_estimators)
        for i, in_bag in enumerate(state["in_bag"][: self.n_estimators]):
            votes += trees.total(values, slice(i, i + 1), self.max_depth) * ~in_bag[:, None]
            if i + 1 in shown:
                wrong = (votes.argmax(axis=1) != data.labels)[votes.any(axis=1)]
                points.append((i + 1, float(wrong.sum() / max(len(wrong), 1))))
        return {"out-of-bag error by trees": points}

    def additive(self, state: State) -> Additive | None:
        mean = Trees.of(state)._replace(outputs=state["outputs"] / self.n_estimators)
        return Additive(mean, unit="probability")
