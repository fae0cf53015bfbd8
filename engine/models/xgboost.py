"""Boosted trees from the XGBoost library."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
import xgboost
from pydantic import Field

from ..data import Data
from ..metrics import METRICS, Predictions
from ..numerics.histogram_boosting import boosting_rounds, can_replicate, starting_margins
from ..numerics.trees import joined
from ..parts import Count, NonNegative, Share, State
from .base import Additive, ClassWeight, Curves, Model, checkpoints, class_weights
from .gbm import GBM


@dataclass(eq=False)
class XGBoost(Model):
    """The parameters and their defaults are those of `xgboost.XGBClassifier`."""

    name = "xgboost"
    cost = 5
    path_parameters = ("n_estimators",)
    accepts_missing = True

    n_estimators: Count = 100
    max_depth: Count = 6
    learning_rate: Share = 0.3
    max_bin: Annotated[int, Field(ge=2)] = 256
    subsample: Share = 1.0
    colsample_bytree: Share = 1.0
    min_child_weight: NonNegative = 1.0
    gamma: NonNegative = 0.0
    reg_alpha: NonNegative = 0.0
    reg_lambda: NonNegative = 1.0
    class_weight: ClassWeight = None

    @classmethod
    def learn(cls, path: Sequence[Self], data: Data, seed: int) -> State:
        return {"booster": max(path, key=lambda model: model.n_estimators).train(data, seed)}

    def has_shortcut(self, classes_only: bool) -> bool:
        return True

    @classmethod
    def learn_for_tuning(cls, path: Sequence[Self], data: Data, seed: int) -> State:
        model = max(path, key=lambda model: model.n_estimators)
        if not can_replicate(model, data.values):
            return cls.learn(path, data, seed)
        problem = data.labels, model._weights(data)
        trees = joined([*boosting_rounds(model, data.values, *problem)])
        return trees._asdict() | {"start": starting_margins(*problem)}

    @classmethod
    def predict(cls, path: Sequence[Self], state: State, values: np.ndarray) -> list[np.ndarray]:
        if "booster" not in state:
            return GBM.predict(path, state, values)  # pyright: ignore
        return [_probabilities(state["booster"], values, model.n_estimators) for model in path]

    def curves(self, state: State, data: Data, seed: int) -> Curves:
        points = []
        for rounds in checkpoints(self.n_estimators):
            fitted = Predictions(data.labels, _probabilities(state["booster"], data.values, rounds))
            points.append((rounds, float(METRICS["log_loss"].score(fitted))))
        return {"training log loss by round": points}

    def additive(self, state: State) -> Additive | None:
        return Additive(state["booster"])

    def train(self, data: Data, seed: int, callbacks: Sequence[Any] = ()) -> xgboost.Booster:
        settings = self.parameters() | {"nthread": 1, "seed": seed}
        del settings["n_estimators"], settings["class_weight"]
        n_classes = int(data.labels.max()) + 1
        if n_classes == 2:
            settings |= {"objective": "binary:logistic"}
        else:
            settings |= {"objective": "multi:softprob", "num_class": n_classes}
        rows = xgboost.DMatrix(data.values, data.labels, weight=self._weights(data), nthread=1)
        return xgboost.train(settings, rows, self.n_estimators, callbacks=callbacks)

    def _weights(self, data: Data) -> np.ndarray:
        return class_weights(data.labels, self.class_weight)[data.labels]


def _probabilities(booster: xgboost.Booster, values: np.ndarray, rounds: int) -> np.ndarray:
    p = booster.inplace_predict(values, iteration_range=(0, rounds)).astype(float)
    return np.column_stack([1 - p, p]) if p.ndim == 1 else p
