"""Drop features with many gaps."""

from dataclasses import dataclass

import numpy as np

from ..data import Samples
from ..facts import Facts
from ..parts import Proportion, State
from .base import Filter


@dataclass(eq=False, repr=False)
class DropMissing(Filter):
    """Drop features that are missing in more than the share `max` of training samples."""

    name = "drop_missing"
    cheap = True
    accepts_missing = True

    max: Proportion = 0.2

    def idle(self, facts: Facts) -> str | None:
        return "no value is missing" if facts.complete else None

    def learn(self, data: Samples, seed: int) -> State:
        missing = data.reduce(lambda block: np.isnan(block.values).sum(axis=0), np.add)
        return {"columns": np.flatnonzero(missing / len(data) <= self.max)}
