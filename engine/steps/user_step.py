"""Any scikit-learn transformer as a step."""

from dataclasses import dataclass, replace

import numpy as np

from ..data import Data, Samples
from ..parts import State
from ..user_class import UserClass
from .base import Step


@dataclass(eq=False, repr=False)
class UserStep(UserClass, Step):
    name = "class"
    required_method = "transform"
    reads_labels = True

    @property
    def saves_state(self) -> bool:
        return False  # that would take pickle

    def learn(self, data: Samples, seed: int) -> State:
        transformer = self.estimator(seed)
        transformer.fit(data.whole().values.copy(), data.labels)
        return {"transformer": transformer}

    def apply(self, state: State, data: Data) -> Data:
        transformer = state["transformer"]
        values = np.ascontiguousarray(transformer.transform(data.values.copy()), float)
        if hasattr(transformer, "get_feature_names_out"):
            features = transformer.get_feature_names_out(data.features)
        elif values.shape[1] == len(data.features):
            features = data.features
        else:
            features = [f"{self.stage}_{column}" for column in range(values.shape[1])]
        features = np.array(features, object)
        scores = data.scores if np.array_equal(features, data.features) else {}
        return replace(data, values=values, features=features, scores=scores)
