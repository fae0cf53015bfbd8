"""Per-feature z-scores."""

from dataclasses import dataclass

import numpy as np

from ..data import Data, Samples
from ..facts import Facts
from ..numerics.moments import column_moments
from ..parts import State
from .base import Step


@dataclass(eq=False, repr=False)
class Standardize(Step):
    """(x - mean) / sd from the training rows. A constant feature is only centred."""

    name = "standardize"
    cheap = True
    accepts_missing = True

    def check(self, facts: Facts) -> Facts:
        return facts.transformed(negative="some from standardize")

    def learn(self, data: Samples, seed: int) -> State:
        moments = column_moments(data)
        return {"mean": moments.mean, "sd": moments.divisor}

    def apply(self, state: State, data: Data) -> Data:
        mean, sd = (state[name].astype(data.values.dtype) for name in ("mean", "sd"))
        values = data.values - mean
        return data.with_values(np.divide(values, sd, out=values))
