"""Ranking by the coefficients of an L1-penalised logistic regression."""

from dataclasses import dataclass

import numpy as np

from ...data import Samples
from ...numerics.moments import z_scores
from ...numerics.sparse_logistic import fit_sparse_logistic
from ...parts import Positive
from .anova import f_statistics
from .base import Ranking, Select, sparse_ranking


@dataclass(eq=False, repr=False)
class Lasso(Select):
    """Fits on z-scores, and sums each feature's absolute coefficients over the classes."""

    method = "lasso"
    copies = 3

    C: Positive = 1.0

    def order(self, data: Samples, seed: int) -> Ranking:
        labels = np.unique(data.labels, return_inverse=True)[1]
        weights = np.full(len(data), float(self.C))
        fitted = fit_sparse_logistic(z_scores(data.whole().values), labels, weights)
        sizes = np.abs(fitted.coefficients).sum(axis=1)
        return sparse_ranking(sizes, f_statistics(data), data, "a coefficient")
