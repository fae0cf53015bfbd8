"""Drop rare features."""

from dataclasses import dataclass

import numpy as np

from ..data import Samples
from ..parts import Proportion, State
from .base import Filter


@dataclass(eq=False, repr=False)
class PrevalenceFilter(Filter):
    """Keep features above zero in at least the share `min` of training samples."""

    name = "prevalence_filter"
    cheap = True
    accepts_missing = True

    min: Proportion = 0.1

    def learn(self, data: Samples, seed: int) -> State:
        present = data.reduce(lambda block: (block.values > 0).sum(axis=0), np.add)
        return {"columns": np.flatnonzero(present / len(data) >= self.min)}
