"""Any scikit-learn classifier as a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from ..data import Data
from ..numerics.trees import from_scikit_learn, joined
from ..parts import State
from ..user_class import UserClass
from .base import Additive, Model
from .logistic import coefficients_of
from .temperature import fit_sharpness, two_sided


@dataclass(eq=False)
class UserModel(UserClass, Model):
    """Uses `predict_proba`, else scaled `decision_function` margins, else `predict`."""

    name = "class"
    required_method = "predict"

    @classmethod
    def learn(cls, path: Sequence[Self], data: Data, seed: int) -> State:
        def fitted(rows: np.ndarray) -> Any:
            estimator = path[0].estimator(seed)
            estimator.fit(data.values[rows], data.labels[rows])
            return estimator

        def margins(train: np.ndarray, test: np.ndarray) -> np.ndarray:
            return two_sided(fitted(train).decision_function(data.values[test]))

        whole = fitted(np.arange(len(data.labels)))
        state = {"estimator": whole, "n_classes": int(data.labels.max()) + 1}
        if hasattr(whole, "decision_function") and not hasattr(whole, "predict_proba"):
            state["sharpness"] = fit_sharpness(margins, data, seed)
        return state

    @classmethod
    def predict(cls, path: Sequence[Self], state: State, values: np.ndarray) -> list[np.ndarray]:
        estimator, values = state["estimator"], values.copy()
        if hasattr(estimator, "predict_proba"):
            return [estimator.predict_proba(values)]
        if "sharpness" in state:
            margins = two_sided(estimator.decision_function(values))
            return [softmax(state["sharpness"] * margins, axis=1)]
        return [np.eye(state["n_classes"])[np.asarray(estimator.predict(values), int)]]

    def additive(self, state: State) -> Additive | None:
        estimator = state["estimator"]
        if type(estimator) is LogisticRegression:
            return Additive(*coefficients_of(estimator))
        if type(estimator) is XGBClassifier:
            return Additive(estimator.get_booster())
        if type(estimator) in (
            DecisionTreeClassifier,
            ExtraTreesClassifier,
            RandomForestClassifier,
        ):
            own = [member.tree_ for member in getattr(estimator, "estimators_", [estimator])]
            trees = [from_scikit_learn(tree, tree.value[:, 0] / len(own)) for tree in own]
            return Additive(joined(trees), unit="probability")
        return None
