"""AdaBoost (SAMME), from scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from ..data import Data
from ..parts import Count, Positive
from .base import Curves, Fitted, Model


@dataclass(eq=False)
class AdaBoost(Model):
    name = "adaboost"

    n_estimators: Count = 50
    learning_rate: Positive = 1.0
    max_depth: Count = 1

    @classmethod
    def fit(cls, path: Sequence[Self], data: Data, seed: int) -> Fitted:
        (model,) = path
        booster = AdaBoostClassifier(
            DecisionTreeClassifier(max_depth=model.max_depth),
            n_estimators=model.n_estimators,
            learning_rate=model.learning_rate,
            random_state=seed,
        ).fit(data.values, data.labels)

        def curves(position: int) -> Curves:
            errors = [1 - float(score) for score in booster.staged_score(data.values, data.labels)]
            return {"training error by round": list(enumerate(errors, start=1))}

        return Fitted(lambda values: [booster.predict_proba(values)], curves)
