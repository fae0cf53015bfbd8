"""Zero replacement for compositional data."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...storage.errors import InputError
from ..data import Data, Samples
from ..facts import Facts
from ..parts import Positive, State
from .base import Step

Scheme = Literal["half_min", "pseudocount", "multiplicative"]


@dataclass(eq=False, repr=False)
class Zeros(Step):
    """Close each row to sum 1, drop features never seen in training, and replace the zeros.

    half_min: half the feature's smallest training share. pseudocount: add it to every share.
    multiplicative: min(0.65 x the smallest training share, 0.5 / features), and the other shares
    shrink so that the row still sums to 1.
    """

    name = "zeros"
    cheap = True

    scheme: Scheme = "half_min"
    pseudocount: Positive = 1e-6

    def check(self, facts: Facts) -> Facts:
        super().check(facts)
        if facts.negative:
            raise InputError(
                f"zeros cannot take negative values, and its input has {facts.negative}. It needs "
                "counts, percentages or fractions; drop zeros and clr if the data are transformed."
            )
        if facts.empty_samples:
            raise InputError(
                f"zeros cannot take an all-zero sample: {facts.empty_samples}. Remove such "
                "samples, or leave their labels empty."
            )
        return facts.transformed(scales=frozenset({"linear"}))

    def learn(self, data: Samples, seed: int) -> State:
        smallest = data.reduce(_smallest_shares, np.minimum)
        columns = np.flatnonzero(np.isfinite(smallest))
        return {"columns": columns, "smallest": smallest[columns]}

    def apply(self, state: State, data: Data) -> Data:
        data = data.with_values(_closed(data.values)).take_columns(state["columns"])
        shares, smallest = data.values, state["smallest"]
        if self.scheme == "pseudocount":
            return data.with_values(shares + self.pseudocount)
        if self.scheme == "half_min":
            return data.with_values(np.where(shares > 0, shares, smallest / 2))
        delta = min(0.65 * smallest.min(), 0.5 / len(smallest))
        rest = 1 - delta * (shares == 0).sum(axis=1, keepdims=True)
        return data.with_values(np.where(shares > 0, _closed(shares) * rest, delta))


def _closed(values: np.ndarray) -> np.ndarray:
    totals = values.sum(axis=1, keepdims=True)
    return values / np.where(totals > 0, totals, 1)  # a filter may have emptied the row


def _smallest_shares(block: Data) -> np.ndarray:
    shares = _closed(block.values)
    return shares.min(axis=0, where=shares > 0, initial=np.inf)
