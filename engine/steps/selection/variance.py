"""Ranking by variance."""

from dataclasses import dataclass

from ...data import Samples
from ...numerics.moments import column_moments
from ...parts import NonNegative
from ..base import best_first
from .base import Ranking, Select


@dataclass(eq=False, repr=False)
class Variance(Select):
    """Keeps at most `keep` features, and only those whose variance passes `threshold`."""

    method = "variance"
    cheap = True
    accepts_missing = True

    threshold: NonNegative = 0.0

    def order(self, data: Samples, seed: int) -> Ranking:
        variance = column_moments(data).variance
        order = best_first(variance, data.features)
        return Ranking(order[variance[order] > self.threshold])
