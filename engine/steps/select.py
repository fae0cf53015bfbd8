"""Feature selection: rank once, and read every `keep` from the ranking."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ..data import Data
from ..parts import Count, Share, portion
from .base import Filter, State


@dataclass(eq=False, repr=False)
class Select(Filter):
    """`keep` is a count if it is a whole number, else a share. Subclasses supply `rank`."""

    name = "select"
    method: ClassVar[str]
    path_parameters = ("keep",)

    keep: Count | Share = 0.6

    @property
    def stage(self) -> str:
        return self.method

    def rank(self, data: Data, sizes: Sequence[int], seed: int) -> list[np.ndarray]:
        """For each size, give that many columns, best first."""
        raise NotImplementedError

    def learn(self, data: Data, seed: int) -> State:
        return self.learn_path([self], data, seed)[0]

    @classmethod
    def learn_path(cls, steps: Sequence[Self], data: Data, seed: int) -> list[State]:
        sizes = [portion(step.keep, len(data.features)) for step in steps]
        return [
            {"columns": np.sort(ranking), "rank": np.argsort(ranking) + 1}
            for ranking in steps[0].rank(data, sizes, seed)
        ]

    def apply(self, state: State, data: Data) -> Data:
        return super().apply(state, data).with_scores(rank=state["rank"])
