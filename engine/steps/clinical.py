"""Sample columns as features. A dataset's `covariates` add this step to two ablations."""

from dataclasses import dataclass, replace

import numpy as np

from ..data import Data, Samples
from ..facts import Facts
from ..numerics.covariates import covariate_levels, design_matrix, design_names
from ..numerics.moments import Moments
from ..parts import Names, State
from .base import Step

ROLE = "clinical:"


@dataclass(eq=False, repr=False)
class Clinical(Step):
    """Append the `columns`, standardised, or with `alone` put them in place of the omics."""

    name = "clinical"
    cheap = True
    accepts_missing = True

    columns: Names
    alone: bool = False

    @property
    def reads(self) -> tuple[str, ...]:
        return tuple(ROLE + column for column in self.columns)

    def check(self, facts: Facts) -> Facts:
        return Facts(facts.n_samples, len(self.columns), complete=True) if self.alone else facts

    def learn(self, data: Samples, seed: int) -> State:
        levels = covariate_levels(data, self.reads)
        moments = Moments.of(design_matrix(data, levels))
        return {"levels": levels, "mean": moments.mean, "sd": moments.divisor}

    def apply(self, state: State, data: Data) -> Data:
        values = (design_matrix(data, state["levels"]) - state["mean"]) / state["sd"]
        if self.alone:
            data = data.take_columns(np.empty(0, int))
        return replace(
            data,
            values=np.hstack([data.values, values]),
            features=np.array([*data.features, *design_names(state["levels"])], object),
            scores={n: np.r_[s, np.full(values.shape[1], np.nan)] for n, s in data.scores.items()},
        )
