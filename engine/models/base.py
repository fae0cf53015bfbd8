"""The contract of a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from ..data import Data
from ..parts import Part, State

ClassWeight = Literal["balanced"] | None
Curves = dict[str, Sequence[tuple[float, float]]]  # points, under a name such as "loss by round"


class Additive(NamedTuple):
    """A model's output as a sum, which has exact SHAP values."""

    terms: Any  # `Trees`, (features, classes) coefficients, or an XGBoost booster
    offset: np.ndarray | float = 0.0
    unit: Literal["log-odds", "probability"] = "log-odds"  # a softmax makes one of the other


@dataclass(eq=False)
class Model(Part):
    """Models that differ only in `path_parameters` are a path, and learn one state together.

    The labels are 0..K-1 without gaps. Each answer must equal that of the model fitted alone.
    """

    copies = 3

    @classmethod
    def learn(cls, path: Sequence[Any], data: Data, seed: int) -> State:
        raise NotImplementedError

    def has_shortcut(self, classes_only: bool) -> bool:
        """Whether tuning, which may need only the most probable class, can use a cheaper fit."""
        return False

    @classmethod
    def learn_for_tuning(cls, path: Sequence[Any], data: Data, seed: int) -> State:
        return cls.learn(path, data, seed)

    @classmethod
    def predict(cls, path: Sequence[Any], state: State, values: np.ndarray) -> list[np.ndarray]:
        """Give (rows, classes) probabilities for each model of the path."""
        raise NotImplementedError

    def curves(self, state: State, data: Data, seed: int) -> Curves:
        """Give learning curves, from the training rows alone."""
        return {}

    def additive(self, state: State) -> Additive | None:
        """Of a model that was fitted alone."""
        return None


def class_weights(labels: np.ndarray, class_weight: ClassWeight) -> np.ndarray:
    sizes = np.bincount(labels)
    return len(labels) / (len(sizes) * sizes) if class_weight else np.ones(len(sizes))


def checkpoints(last: int) -> list[int]:
    """Up to 12 stages from 1 to `last`, closer together at the start, where curves are steep."""
    return np.unique(np.geomspace(1, last, 12).round().astype(int)).tolist()
