"""The score to beat."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..data import Data
from .base import Fitted, Model


@dataclass(eq=False)
class Baseline(Model):
    """Gives every sample the training rows' class frequencies."""

    name = "baseline"
    cheap = True
    accepts_missing = True

    @classmethod
    def fit(cls, path: Sequence[Self], data: Data, seed: int) -> Fitted:
        frequencies = np.bincount(data.labels) / len(data.labels)
        return Fitted(lambda values: [np.tile(frequencies, (len(values), 1))])
