"""Boosted trees from the XGBoost library."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
import xgboost
from pydantic import Field

from ..data import Data
from ..parts import Count, NonNegative, Share
from .base import ClassWeight, Model, Predictor, class_weights


@dataclass(eq=False)
class XGBoost(Model):
    """The parameters and their defaults are those of `xgboost.XGBClassifier`."""

    name = "xgboost"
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
    def fit(cls, path: Sequence[Self], data: Data, seed: int) -> Predictor:
        booster = max(path, key=lambda model: model.n_estimators).train(data, seed)

        def predict(values: np.ndarray) -> list[np.ndarray]:
            rows = xgboost.DMatrix(values, nthread=1)
            answers = [booster.predict(rows, iteration_range=(0, m.n_estimators)) for m in path]
            return [np.column_stack([1 - p, p]) if p.ndim == 1 else p for p in answers]

        return predict

    def train(self, data: Data, seed: int) -> xgboost.Booster:
        settings = self.parameters() | {"nthread": 1, "seed": seed}
        del settings["n_estimators"], settings["class_weight"]
        n_classes = int(data.labels.max()) + 1
        if n_classes == 2:
            settings |= {"objective": "binary:logistic"}
        else:
            settings |= {"objective": "multi:softprob", "num_class": n_classes}
        weights = class_weights(data.labels, self.class_weight)[data.labels]
        rows = xgboost.DMatrix(data.values, data.labels, weight=weights, nthread=1)
        return xgboost.train(settings, rows, self.n_estimators)
