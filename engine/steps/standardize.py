"""Per-feature z-scores."""

from dataclasses import dataclass

import numpy as np

from ..data import Data
from ..facts import Facts
from ..moments import column_moments
from .base import State, Step


@dataclass(eq=False, repr=False)
class Standardize(Step):
    """(x - mean) / sd from the training rows. A constant feature is only centred."""

    name = "standardize"
    cheap = True
    accepts_missing = True

    def check(self, facts: Facts) -> Facts:
        return Facts(missing=facts.missing, negative="some from standardize")

    def learn(self, data: Data, seed: int) -> State:
        moments = column_moments(data)
        sd = np.sqrt(moments.variance)
        return {"mean": moments.mean, "sd": np.where(sd > 0, sd, 1)}

    def apply(self, state: State, data: Data) -> Data:
        mean, sd = (state[name].astype(data.values.dtype) for name in ("mean", "sd"))
        return data.with_values((data.values - mean) / sd)
