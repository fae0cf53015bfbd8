"""Multinomial logistic regression."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.linear_model import LogisticRegression

from ..data import Data
from ..parts import Count, Positive, Proportion
from ..sparse_logistic import fit_sparse_logistic
from .base import ClassWeight, Fitted, Model, class_weights

TAKES_ALPHA = "alpha" in LogisticRegression().get_params()  # 1 / C, from scikit-learn 1.10


@dataclass(eq=False)
class Logistic(Model):
    """`C` is the inverse strength of the penalty; `l1_ratio` runs from ridge (0) to lasso (1)."""

    name = "logistic"
    path_parameters = ("C",)  # one task, but no warm starts: they would change the answers

    C: Positive = 1.0
    l1_ratio: Proportion = 0.0
    class_weight: ClassWeight = None
    max_iter: Count = 1000

    @classmethod
    def fit(cls, path: Sequence[Self], data: Data, seed: int) -> Fitted:
        predictors = [model._fit(data) for model in path]
        return Fitted(lambda values: [predict(values) for predict in predictors])

    def _fit(self, data: Data) -> Callable[[np.ndarray], np.ndarray]:
        weights = class_weights(data.labels, self.class_weight)[data.labels]
        if self.l1_ratio:
            problem = data.values, data.labels, self.C * weights, self.l1_ratio
            return fit_sparse_logistic(*problem, self.max_iter).predict
        strength: dict[str, Any] = {"alpha": 1 / self.C} if TAKES_ALPHA else {"C": self.C}
        estimator = LogisticRegression(**strength, max_iter=self.max_iter)
        return estimator.fit(data.values, data.labels, weights).predict_proba
