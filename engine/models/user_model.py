"""Any scikit-learn classifier as a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from ..data import Data
from ..user_class import UserClass
from .base import Fitted, Model
from .temperature import fit_sharpness, two_sided


@dataclass(eq=False)
class UserModel(UserClass, Model):
    """Uses `predict_proba`, else scaled `decision_function` margins, else `predict`."""

    name = "class"
    required_method = "predict"

    @classmethod
    def fit(cls, path: Sequence[Self], data: Data, seed: int) -> Fitted:
        (model,) = path

        def fitted(rows: np.ndarray) -> Any:
            estimator = model.estimator(seed)
            estimator.fit(data.values[rows], data.labels[rows])
            return estimator

        def margins(train: np.ndarray, test: np.ndarray) -> np.ndarray:
            return two_sided(fitted(train).decision_function(data.values[test]))

        whole = fitted(np.arange(len(data.labels)))
        if hasattr(whole, "predict_proba"):
            return Fitted(lambda values: [whole.predict_proba(values.copy())])
        if hasattr(whole, "decision_function"):
            sharpness = fit_sharpness(margins, data, seed)
            decide = whole.decision_function
            return Fitted(lambda x: [softmax(sharpness * two_sided(decide(x.copy())), axis=1)])
        one_hot = np.eye(data.labels.max() + 1)
        return Fitted(lambda values: [one_hot[np.asarray(whole.predict(values.copy()), int)]])
