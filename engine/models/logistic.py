"""Multinomial logistic regression."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from ..data import Data
from ..numerics.sparse_logistic import fit_sparse_logistic
from ..parts import Count, Positive, Proportion, State
from .base import Additive, ClassWeight, Model, class_weights

WIDE = 5  # features for each sample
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
        n_samples, n_features = data.values.shape
        if n_features > WIDE * n_samples and not path[0].l1_ratio:
            # Ridge coefficients lie in the span of the rows, so the problem is the same there.
            basis, narrow = _row_space(data.values)
            fits = [model._fit(data.with_values(narrow)) for model in path]
            fits = [(data.values.T @ (basis @ slopes), intercepts) for slopes, intercepts in fits]
        else:
            fits = [model._fit(data) for model in path]
        coefficients, intercepts = zip(*fits, strict=True)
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


def _row_space(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give B, such that X'B is an orthonormal basis of the rows, and the rows in that basis."""
    values = values.astype(float, copy=False)
    squares, vectors = np.linalg.eigh(values @ values.T)
    kept = squares >= squares[-1] * 1e-12
    lengths = np.sqrt(np.maximum(squares[kept], 1e-300))
    return vectors[:, kept] / lengths, vectors[:, kept] * lengths


def coefficients_of(estimator: Any) -> tuple[np.ndarray, np.ndarray]:
    """For two classes scikit-learn keeps only the second's. The first's are 0."""
    table = np.column_stack([estimator.coef_, estimator.intercept_]).astype(float)
    table = np.pad(table, [(len(estimator.classes_) - len(table), 0), (0, 0)])
    return table[:, :-1].T, table[:, -1]
