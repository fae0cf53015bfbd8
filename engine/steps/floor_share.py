"""Note, before anything transforms them, which features are often zero."""

from dataclasses import dataclass

import numpy as np

from ..data import Data, Samples
from ..parts import State
from .base import Step


@dataclass(eq=False, repr=False)
class FloorShare(Step):
    """Score each feature by the share of training rows that are zero or tied at its minimum.

    A sweep puts this first wherever there is a batch: after `log` or `quantile`, `combat` could no
    longer tell which values were zeros.
    """

    name = "input"
    cheap = True
    accepts_missing = True

    def learn(self, data: Samples, seed: int) -> State:
        return {"floor_share": floor_shares(data)}

    def apply(self, state: State, data: Data) -> Data:
        return data.with_scores(floor_share=state["floor_share"])


def floor_shares(data: Samples) -> np.ndarray:
    def summarise(block: Data) -> np.ndarray:
        lowest = np.fmin.reduce(block.values, axis=0, initial=np.inf)
        return np.array([lowest, *((block.values == at).sum(axis=0) for at in (lowest, 0))])

    def combine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        lowest = np.minimum(first[0], second[0])
        ties = first[1] * (first[0] == lowest) + second[1] * (second[0] == lowest)
        return np.array([lowest, ties, first[2] + second[2]])

    _, ties, zeros = data.reduce(summarise, combine)
    return np.maximum(zeros, np.where(ties > 1, ties, 0)) / len(data)
