"""Quantile normalisation (Bolstad et al. 2003), as in limma's `normalizeQuantiles`."""

from dataclasses import dataclass

import numpy as np

from ..data import Data, Samples
from ..facts import Facts
from ..parts import State
from .base import Step


@dataclass(eq=False, repr=False)
class Quantile(Step):
    """Give every sample the training samples' mean distribution.

    Ties share their average rank. A sample with gaps is stretched over the whole distribution.
    """

    name = "quantile"
    cost = 3
    cheap = True
    accepts_missing = True

    def check(self, facts: Facts) -> Facts:
        return facts.transformed(scales=facts.scales)

    def learn(self, data: Samples, seed: int) -> State:
        sums = data.reduce(lambda block: sum_sorted(block.values), np.add)
        return {"reference": sums[:-1] / sums[-1]}

    def apply(self, state: State, data: Data) -> Data:
        return data.with_values(to_reference(data.values, state["reference"]))


def sum_sorted(values: np.ndarray) -> np.ndarray:
    """Sum the sorted rows. One more element, the last, counts them."""
    sums = np.zeros(values.shape[1] + 1)
    for row in values:
        if (known := np.sort(row[~np.isnan(row)])).size:
            whole = len(known) == len(row)
            sums[:-1] += known if whole else _at(known, np.arange(len(row)), len(row))
            sums[-1] += 1
    return sums


def to_reference(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    normalised = np.full_like(values, np.nan)
    for row, target in zip(values, normalised, strict=True):
        known = ~np.isnan(row)
        if known.all():
            order, quantiles = _order(row), reference.copy()
        else:
            order = np.flatnonzero(known)[_order(row[known])]
            quantiles = _at(reference, np.arange(len(order)), len(order))
        ordered = row[order]
        same_as_next = ordered[1:] == ordered[:-1]
        first, last = (
            np.flatnonzero(np.diff(same_as_next, prepend=False, append=False)).reshape(-1, 2).T
        )
        tied = np.r_[same_as_next, False] | np.r_[False, same_as_next]
        if len(first):
            quantiles[tied] = _at(reference, (first + last) / 2, len(order)).repeat(
                last - first + 1
            )
        target[order] = quantiles
    return normalised


def _order(row: np.ndarray) -> np.ndarray:
    """argsort, but sooner: NumPy sorts 16-bit keys by radix, and then has little left to do."""
    with np.errstate(over="ignore"):
        bits = row.astype(np.float32).view(np.int32)
    keys = bits ^ ((bits >> 31) & (2**31 - 1))  # as integers, they sort as the floats do
    nearly = np.lexsort((keys.astype(np.uint16), (keys >> 16).astype(np.int16)))
    return nearly[np.argsort(row[nearly], kind="stable")]


def _at(ordered: np.ndarray, ranks: np.ndarray, n_ranks: int) -> np.ndarray:
    """Interpolate, with ranks 0 to `n_ranks` - 1 stretched over all of `ordered`."""
    places = ranks * ((len(ordered) - 1) / max(n_ranks - 1, 1))
    below = places.astype(int)
    above = np.minimum(below + 1, len(ordered) - 1)
    return ordered[below] + (places - below) * (ordered[above] - ordered[below])
