"""k nearest neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from ..data import Data
from ..distances import squared_distances
from ..facts import Facts
from ..parts import Count
from .base import Fitted, Model


@dataclass(eq=False)
class KNN(Model):
    """Euclidean neighbours vote. With fewer training rows than `n_neighbors`, all of them do."""

    name = "knn"
    path_parameters = ("n_neighbors", "weights")
    cheap = True

    n_neighbors: Count = 5
    weights: Literal["uniform", "distance"] = "uniform"

    def bytes_held(self, facts: Facts) -> float:
        return super().bytes_held(facts) + 1 * 8 * facts.n_samples**2

    @classmethod
    def fit(cls, path: Sequence[Self], data: Data, seed: int) -> Fitted:
        one_hot = np.eye(data.labels.max() + 1)[data.labels]

        def predict(values: np.ndarray) -> list[np.ndarray]:
            squares = squared_distances(values, data.values)
            nearest = np.argsort(squares, kind="stable")[:, : max(m.n_neighbors for m in path)]
            distances = np.sqrt(np.take_along_axis(squares, nearest, axis=1))
            return [model._vote(one_hot[nearest], distances) for model in path]

        return Fitted(predict)

    def _vote(self, ballots: np.ndarray, distances: np.ndarray) -> np.ndarray:
        if self.weights == "distance":
            ballots = ballots / np.maximum(distances, 1e-12)[:, :, None]
        votes = ballots[:, : self.n_neighbors].sum(axis=1)
        return votes / votes.sum(axis=1, keepdims=True)
