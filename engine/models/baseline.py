"""The score to beat."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..data import Data
from ..parts import State
from .base import Model


@dataclass(eq=False)
class Baseline(Model):
    """Gives every sample the training rows' class frequencies."""

    name = "baseline"
    cheap = True
    accepts_missing = True

    @classmethod
    def learn(cls, path: Sequence[Self], data: Data, seed: int) -> State:
        return {"frequencies": np.bincount(data.labels) / len(data.labels)}

    @classmethod
    def predict(cls, path: Sequence[Self], state: State, values: np.ndarray) -> list[np.ndarray]:
        return [np.tile(state["frequencies"], (len(values), 1))]
