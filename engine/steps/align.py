"""Move whole datasets to the scale of a training dataset. A validation's `align` adds this step."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..data import Data, Samples
from ..numerics.moments import moments_by
from ..parts import State
from .base import Step
from .quantile import sum_sorted, to_reference


@dataclass(eq=False, repr=False)
class Align(Step):
    """Give each feature the reference's mean and sd (zscore), or each row its quantiles."""

    name = "align"
    cheap = True
    accepts_missing = True

    method: Literal["zscore", "quantile"]
    reference: str
    moved: str

    @property
    def reads(self) -> tuple[str, ...]:
        return ("dataset",)

    def learn(self, data: Samples, seed: int) -> State:
        name = self.reference
        if self.method == "quantile":
            sums = data.reduce(
                lambda b: sum_sorted(b.values[b.annotations["dataset"] == name]), np.add
            )
            return {"reference": sums[:-1] / sums[-1]}
        target = moments_by(data, "dataset", np.array([name]))
        state = {"mean": target.mean[0], "sd": np.sqrt(target.variance[0])}
        return state if self.test_only else self._with_own_moments(state, data)

    def _with_own_moments(self, state: State, data: Samples) -> State:
        own = moments_by(data, "dataset", np.array([self.moved]))
        return state | {"own_mean": own.mean[0], "own_sd": own.divisor[0]}

    def apply(self, state: State, data: Data) -> Data:
        rows, values = data.annotations["dataset"] == self.moved, data.values.copy()
        if self.method == "quantile":
            values[rows] = to_reference(values[rows], state["reference"])
        else:
            z = (values[rows] - state["own_mean"]) / state["own_sd"]
            values[rows] = z * state["sd"] + state["mean"]
        return data.with_values(values)


@dataclass(eq=False, repr=False)
class AlignTest(Align):
    test_only = True

    def adapt(self, state: State, test: Samples) -> State:
        state = state | {"counts": {"test samples aligned": len(test)}}
        return self._with_own_moments(state, test) if self.method == "zscore" else state
