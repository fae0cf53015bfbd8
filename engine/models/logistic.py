"""Multinomial logistic regression."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from sklearn.linear_model import LogisticRegression

from ..data import Data
from ..parts import Count, Positive, Proportion
from .base import ClassWeight, Model, Predictor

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
    def fit(cls, path: Sequence[Self], data: Data, seed: int) -> Predictor:
        fitted = [model._estimator(seed).fit(data.values, data.labels) for model in path]
        return lambda values: [estimator.predict_proba(values) for estimator in fitted]

    def _estimator(self, seed: int) -> LogisticRegression:
        strength: dict[str, Any] = {"alpha": 1 / self.C} if TAKES_ALPHA else {"C": self.C}
        return LogisticRegression(
            **strength,
            l1_ratio=self.l1_ratio,
            solver="saga" if self.l1_ratio else "lbfgs",
            class_weight=self.class_weight,
            max_iter=self.max_iter,
            random_state=seed,
        )
