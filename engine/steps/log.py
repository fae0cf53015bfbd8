"""The log transform, for values that are not logs yet."""

from dataclasses import dataclass

import numpy as np

from ..data import Data, Samples
from ..facts import Facts
from ..parts import Positive, State
from ..scale import detect_scale
from .base import Step

LIBRARY_SIZE = 1e6
UNLOGGED = ("counts", "linear")


@dataclass(eq=False, repr=False)
class Log(Step):
    """log2(x + offset). Counts first become counts per million, and negative values become 0.

    Each row follows its own dataset's scale, so logs and z-scores pass through.
    """

    name = "log"
    cheap = True
    accepts_missing = True

    offset: Positive = 1.0

    @property
    def reads(self) -> tuple[str, ...]:
        return ("scale",)

    def idle(self, facts: Facts) -> str | None:
        return None if facts.scales & set(UNLOGGED) else "the values are already transformed"

    def notes(self, facts: Facts) -> list[str]:
        notes = ["log first scales counts to a million for each sample."] * (
            "counts" in facts.scales
        )
        if facts.negative and facts.scales <= set(UNLOGGED):
            notes.append(f"log sets negative values to 0: {facts.negative}.")
        return notes

    def check(self, facts: Facts) -> Facts:
        return facts.transformed()

    def learn(self, data: Samples, seed: int) -> State:
        # Outside a sweep, no dataset says what the scale is.
        return {} if "scale" in data.annotations else {"scale": detect_scale(data.whole().values)}

    def apply(self, state: State, data: Data) -> Data:
        scale = (
            np.full(len(data), state["scale"]) if "scale" in state else data.annotations["scale"]
        )
        values = np.maximum(data.values, 0)
        if (counts := scale == "counts").any():
            totals = np.nansum(values, axis=1, dtype=float)
            values *= np.where(counts & (totals > 0), LIBRARY_SIZE / (totals + (totals == 0)), 1)[
                :, None
            ]
        values += self.offset
        np.log2(values, out=values)
        logged = ~np.isin(scale, UNLOGGED)
        values[logged] = data.values[logged]
        return data.with_values(values)
