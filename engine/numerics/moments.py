"""Column statistics that skip missing values."""

from typing import NamedTuple

import numpy as np

from ..data import Data, Samples


class Moments(NamedTuple):
    """Means and variances that combine over blocks."""

    n: np.ndarray
    mean: np.ndarray
    squares: np.ndarray  # the sum of squared deviations

    @classmethod
    def of(cls, values: np.ndarray) -> "Moments":
        mean = values.sum(axis=0, dtype=float) / max(len(values), 1)
        if not np.isnan(mean).any():
            deviations = values - mean
            squares = np.einsum("ij,ij->j", deviations, deviations)
            return cls(np.full(len(mean), len(values)), mean, squares)
        missing = np.isnan(values)
        n = len(values) - missing.sum(axis=0)
        deviations = values.astype(float)
        deviations[missing] = 0
        mean = deviations.sum(axis=0) / np.maximum(n, 1)
        deviations -= mean
        deviations[missing] = 0
        return cls(n, mean, np.einsum("ij,ij->j", deviations, deviations))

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

    @property
    def divisor(self) -> np.ndarray:
        """The standard deviation, or 1 for a constant feature."""
        return np.sqrt(np.where(self.variance > 0, self.variance, 1))


def column_moments(data: Samples) -> Moments:
    return data.reduce(lambda block: Moments.of(block.values), Moments.merge)


def moments_by(data: Samples, role: str, levels: np.ndarray) -> Moments:
    """Give moments of shape (levels, features), by the annotation `role`."""

    def summarise(block: Data) -> Moments:
        parts = [Moments.of(block.values[block.annotations[role] == level]) for level in levels]
        return Moments(*map(np.array, zip(*parts, strict=True)))

    return data.reduce(summarise, Moments.merge)


def z_scores(values: np.ndarray) -> np.ndarray:
    moments = Moments.of(values)
    return (values - moments.mean) / moments.divisor


def column_medians(values: np.ndarray) -> np.ndarray:
    """Several times faster than `np.nanmedian`. A column with no value gives NaN."""
    ordered = np.array(values.T, order="C")
    ordered.sort(axis=1)  # NaN goes last
    n, columns = (~np.isnan(ordered)).sum(axis=1), np.arange(len(ordered))
    return (ordered[columns, (n - 1) // 2] + ordered[columns, n // 2]) / 2
