"""Ranking by the one-way ANOVA F statistic."""

from dataclasses import dataclass

import numpy as np

from ...data import Samples
from ...numerics.moments import moments_by
from ..base import best_first
from .base import Ranking, Select


@dataclass(eq=False, repr=False)
class Anova(Select):
    method = "anova"
    cheap = True
    accepts_missing = True

    def order(self, data: Samples, seed: int) -> Ranking:
        return Ranking(best_first(f_statistics(data), data.features))


def f_statistics(data: Samples) -> np.ndarray:
    """Variance between classes over variance within them; 0 for a constant feature."""
    n, mean, squares = moments_by(data, "label", np.unique(data.labels))
    total, classes = n.sum(axis=0), (n > 0).sum(axis=0)
    overall = (n * mean).sum(axis=0) / np.maximum(total, 1)
    between = (n * (mean - overall) ** 2).sum(axis=0) / np.maximum(classes - 1, 1)
    within = squares.sum(axis=0) / np.maximum(total - classes, 1)
    between = np.where(between > (1e-12 * overall) ** 2, between, 0)
    return between / np.maximum(within, 1e-30 * between + np.finfo(float).tiny)
