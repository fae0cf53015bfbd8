"""Multinomial logistic regression."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from ..data import Data
from ..parts import Count, Positive, Proportion, State
from ..sparse_logistic import fit_sparse_logistic
from .base import Additive, ClassWeight, Model, class_weights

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
    def learn(cls, path: Sequence[Self], data: Data, seed: int) -> State:
        coefficients, intercepts = zip(*(model._fit(data) for model in path), strict=True)
        return {"coefficients": np.array(coefficients), "intercepts": np.array(intercepts)}

    @classmethod
    def predict(cls, path: Sequence[Self], state: State, values: np.ndarray) -> list[np.ndarray]:
        fits = zip(state["coefficients"], state["intercepts"], strict=True)
        return [softmax(values @ slopes + intercepts, axis=1) for slopes, intercepts in fits]

    def additive(self, state: State) -> Additive | None:
        return Additive(state["coefficients"][0], state["intercepts"][0])

    def _fit(self, data: Data) -> tuple[np.ndarray, np.ndarray]:
        weights = class_weights(data.labels, self.class_weight)[data.labels]
        if self.l1_ratio:
            problem = data.values, data.labels, self.C * weights, self.l1_ratio
            return fit_sparse_logistic(*problem, self.max_iter)
        strength: dict[str, Any] = {"alpha": 1 / self.C} if TAKES_ALPHA else {"C": self.C}
        estimator = LogisticRegression(**strength, max_iter=self.max_iter)
        return coefficients_of(estimator.fit(data.values, data.labels, weights))


def coefficients_of(estimator: Any) -> tuple[np.ndarray, np.ndarray]:
    """For two classes scikit-learn keeps only the second's. The first's are 0."""
    table = np.column_stack([estimator.coef_, estimator.intercept_]).astype(float)
    table = np.pad(table, [(len(estimator.classes_) - len(table), 0), (0, 0)])
    return table[:, :-1].T, table[:, -1]
