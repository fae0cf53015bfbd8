"""Drop the flattest features."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from ..data import Samples
from ..facts import Facts
from ..numerics.moments import column_moments
from ..parts import State, portion
from .base import Filter, best_first


@dataclass(eq=False, repr=False)
class VarianceFilter(Filter):
    """Drop the share `drop` of features with the lowest variance."""

    name = "variance_filter"
    cheap = True
    accepts_missing = True

    drop: Annotated[float, Field(ge=0, lt=1)] = 0.1

    def check(self, facts: Facts) -> Facts:
        return replace(facts, n_features=portion(1.0 - self.drop, facts.n_features))

    def learn(self, data: Samples, seed: int) -> State:
        order = best_first(column_moments(data).variance, data.features)
        return {"columns": np.sort(order[: portion(1.0 - self.drop, len(order))])}
