"""Column means and variances that skip missing values and combine over blocks."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from .data import Data


class Moments(NamedTuple):
    n: np.ndarray
    mean: np.ndarray
    squares: np.ndarray  # the sum of squared deviations

    @classmethod
    def of(cls, values: np.ndarray) -> "Moments":
        known = ~np.isnan(values)
        n = known.sum(axis=0)
        mean = np.sum(values, axis=0, where=known, dtype=float) / np.maximum(n, 1)
        return cls(n, mean, np.sum((values - mean) ** 2, axis=0, where=known))

    def merge(self, other: "Moments") -> "Moments":
        """The pairwise update of Chan, Golub and LeVeque (1979)."""
        n, gap = self.n + other.n, other.mean - self.mean
        pull = other.n / np.maximum(n, 1)
        squares = self.squares + other.squares + gap**2 * self.n * pull
        return Moments(n, self.mean + gap * pull, squares)

    @property
    def variance(self) -> np.ndarray:
        """The population variance, exactly 0 where it is only rounding error."""
        variance = self.squares / np.maximum(self.n, 1)
        return np.where(variance > (1e-12 * self.mean) ** 2, variance, 0)


def column_moments(data: Data) -> Moments:
    return reduce(Moments.merge, data.over_rows(lambda block: Moments.of(block.values)))
