"""Fill in missing values from the training rows."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from ..data import Data, Samples
from ..facts import Facts
from ..numerics.distances import squared_distances
from ..numerics.moments import column_medians
from ..parts import Count, State
from .base import Step


@dataclass(eq=False, repr=False)
class Impute(Step):
    """By the feature's median, or by its `k` nearest training samples that have a value.

    Neighbours weigh exp(-d^2 / 2 s^2), where s is their median distance. A feature with no training
    value is dropped.
    """

    name = "impute"
    cost = 2
    cheap = True
    accepts_missing = True
    copies = 4

    method: Literal["median", "knn"] = "median"
    k: Count = 10

    @property
    def saves_state(self) -> bool:
        return self.method == "median"  # the donors are the training matrix itself

    def idle(self, facts: Facts) -> str | None:
        return "no value is missing" if facts.complete else None

    def check(self, facts: Facts) -> Facts:
        return replace(facts, missing="", complete=True)

    def learn(self, data: Samples, seed: int) -> State:
        values = data.whole().values
        columns = np.flatnonzero(~np.isnan(values).all(axis=0))
        if self.method == "knn":
            return {"columns": columns, "donors": values.take(columns, axis=1)}
        return {"columns": columns, "medians": column_medians(values)[columns]}

    def apply(self, state: State, data: Data) -> Data:
        data = data.take_columns(state["columns"])  # a copy, so it can be filled in place
        missing = np.isnan(data.values)
        if self.method == "median":
            np.copyto(data.values, state["medians"], where=missing)
        elif len(rows := np.flatnonzero(missing.any(axis=1))):
            data.values[rows] = _from_neighbours(data.values[rows], state["donors"], self.k)
        return data


def _distances(values: np.ndarray, donors: np.ndarray) -> np.ndarray:
    """Euclidean over the features that both rows have, scaled up to all features.

    This is scikit-learn's `nan_euclidean_distances`, with the masks applied only where there are
    gaps, which makes it several times faster.
    """
    gappy = np.isnan(values).any(axis=0) | np.isnan(donors).any(axis=0)
    squares = squared_distances(values.compress(~gappy, axis=1), donors.compress(~gappy, axis=1))
    sides = [side.compress(gappy, axis=1).astype(float) for side in (values, donors)]
    known, donor_known = ((~np.isnan(side)).astype(float) for side in sides)
    x, y = (np.where(np.isnan(side), 0, side) for side in sides)
    squares += x**2 @ donor_known.T + known @ (y**2).T - 2 * (x @ y.T)
    shared = (~gappy).sum() + known @ donor_known.T
    scaled = np.maximum(squares, 0) * values.shape[1] / np.maximum(shared, 1)
    return np.where(shared > 0, np.sqrt(scaled), 1e100)


def _from_neighbours(values: np.ndarray, donors: np.ndarray, k: int) -> np.ndarray:
    distances = _distances(values, donors)
    nearest_first = np.argsort(distances, kind="stable")
    missing, has_value = np.isnan(values), ~np.isnan(donors)
    # Features with the same donors, as when a whole batch lacks them, are filled together.
    alike: dict[bytes, list[int]] = {}
    for column in np.flatnonzero(missing.any(axis=0)):
        alike.setdefault(has_value[:, column].tobytes(), []).append(int(column))
    for columns in alike.values():
        rows = np.flatnonzero(missing[:, columns].any(axis=1))
        usable = has_value[:, columns[0]]
        n = min(k, n_usable := int(usable.sum()))
        ranked = nearest_first[rows, : n + len(donors) - n_usable]
        neighbours = ranked[usable[ranked] & (usable[ranked].cumsum(axis=1) <= n)].reshape(-1, n)
        near = distances[rows[:, None], neighbours]
        bandwidth = (near[:, (n - 1) // 2] + near[:, n // 2])[:, None] / 2
        closeness = np.exp(-0.5 * np.minimum(near / np.maximum(bandwidth, 1e-12), 40) ** 2)
        shares = (closeness / closeness.sum(axis=1)[:, None]).ravel()
        weights = shares, neighbours.ravel(), np.arange(len(rows) + 1) * n
        filled = csr_array(weights, (len(rows), len(donors))) @ donors[:, columns]
        place = np.ix_(rows, np.array(columns))
        values[place] = np.where(missing[place], filled, values[place])
    return values
