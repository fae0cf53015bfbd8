"""AdaBoost (SAMME), from scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from ..data import Data
from ..numerics.trees import Trees, from_scikit_learn, joined
from ..parts import Count, Positive, State
from .base import Additive, Curves, Model


@dataclass(eq=False)
class AdaBoost(Model):
    name = "adaboost"

    n_estimators: Count = 50
    learning_rate: Positive = 1.0
    max_depth: Count = 1

    @classmethod
    def learn(cls, path: Sequence[Self], data: Data, seed: int) -> State:
        (model,), n_classes = path, data.labels.max() + 1
        booster = AdaBoostClassifier(
            DecisionTreeClassifier(max_depth=model.max_depth),
            n_estimators=model.n_estimators,
            learning_rate=model.learning_rate,
            random_state=seed,
        ).fit(data.values, data.labels)
        # A tree votes 1 for its class and -1/(K - 1) for the others.
        ballots = (np.eye(n_classes) * n_classes - 1) / (n_classes - 1) ** 2
        weights, trees = booster.estimator_weights_ / booster.estimator_weights_.sum(), []
        for tree, weight in zip((e.tree_ for e in booster.estimators_), weights, strict=False):
            trees.append(from_scikit_learn(tree, weight * ballots[tree.value[:, 0].argmax(axis=1)]))
        return joined(trees)._asdict()

    @classmethod
    def predict(cls, path: Sequence[Self], state: State, values: np.ndarray) -> list[np.ndarray]:
        return [softmax(Trees.of(state).total(values), axis=1)]

    def curves(self, state: State, data: Data, seed: int) -> Curves:
        trees = Trees.of(state)
        votes = [trees.total(data.values, slice(i, i + 1)) for i in range(len(trees.roots))]
        errors = (np.cumsum(votes, axis=0).argmax(axis=2) != data.labels).mean(axis=1)
        return {"training error by round": list(enumerate(errors.tolist(), start=1))}

    def additive(self, state: State) -> Additive | None:
        return Additive(Trees.of(state))
