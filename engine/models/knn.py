"""k nearest neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from ..data import Data
from ..facts import Facts
from ..numerics.distances import squared_distances
from ..parts import Count, State
from .base import Model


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
    def learn(cls, path: Sequence[Self], data: Data, seed: int) -> State:
        return {"values": data.values, "labels": data.labels}

    @classmethod
    def predict(cls, path: Sequence[Self], state: State, values: np.ndarray) -> list[np.ndarray]:
        squares, labels = squared_distances(values, state["values"]), state["labels"]
        nearest = _smallest(squares, min(max(model.n_neighbors for model in path), len(labels)))
        distances = np.sqrt(np.take_along_axis(squares, nearest, axis=1))
        ballots = np.eye(labels.max() + 1)[labels[nearest]]
        return [model._vote(ballots, distances) for model in path]

    def _vote(self, ballots: np.ndarray, distances: np.ndarray) -> np.ndarray:
        if self.weights == "distance":
            ballots = ballots / np.maximum(distances, 1e-12)[:, :, None]
        votes = ballots[:, : self.n_neighbors].sum(axis=1)
        return votes / votes.sum(axis=1, keepdims=True)


def _smallest(squares: np.ndarray, k: int) -> np.ndarray:
    """The first `k` columns of a stable argsort, without sorting the rest."""
    last = np.partition(squares, k - 1)[:, k - 1, None]
    rows, columns = np.nonzero(squares <= last)
    order = np.lexsort((squares[rows, columns], rows))
    return columns[order][np.searchsorted(rows, np.arange(len(squares)))[:, None] + np.arange(k)]
