"""Quantile normalisation (Bolstad et al. 2003), as in limma's `normalizeQuantiles`."""

from dataclasses import dataclass

import numpy as np

from ..data import Data, Samples
from ..facts import Facts
from .base import State, Step


@dataclass(eq=False, repr=False)
class Quantile(Step):
    """Give every sample the training samples' mean distribution.

    Ties share their average rank. A sample with gaps is stretched over the whole distribution.
    """

    name = "quantile"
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
            places = np.linspace(0, len(known) - 1, len(row))
            sums[:-1] += known if len(known) == len(row) else _interpolate(known, places)
            sums[-1] += 1
    return sums


def to_reference(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    normalised = np.full_like(values, np.nan)
    for row, target in zip(values, normalised, strict=True):
        known = np.flatnonzero(~np.isnan(row))
        if len(known):
            order = known[np.argsort(row[known])]
            ordered = row[order]
            edges = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True])  # of tied runs
            ranks = (edges[:-1] + edges[1:] - 1) / 2
            places = ranks * ((len(reference) - 1) / max(len(known) - 1, 1))
            target[order] = _interpolate(reference, places).repeat(np.diff(edges))
    return normalised


def _interpolate(ordered: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.interp(places, np.arange(len(ordered), dtype=float), ordered)
