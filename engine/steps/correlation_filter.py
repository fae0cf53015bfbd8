"""Drop features that repeat a more variable one."""

from dataclasses import dataclass

import numpy as np

from ..data import Samples
from ..numerics.moments import column_moments
from ..parts import Share, State
from .base import Filter, best_first

BLOCK = 512


@dataclass(eq=False, repr=False)
class CorrelationFilter(Filter):
    """By descending variance, keep each feature unless |r| with a kept one passes `threshold`."""

    name = "correlation_filter"
    cheap = True
    copies = 3

    threshold: Share = 0.7

    def learn(self, data: Samples, seed: int) -> State:
        moments = column_moments(data)
        order = best_first(moments.variance, data.features)
        length = np.sqrt(np.where(moments.variance > 0, moments.squares, np.inf))
        unit = data.whole().values.take(order, axis=1).astype(float, copy=False).T
        unit -= moments.mean[order, None]
        unit /= length[order, None]  # so a dot product is r
        limit = self.threshold + 1e-12  # rounding must not push an exact match over
        kept = np.ones(len(order), bool)
        for start in range(0, len(order), BLOCK):
            block, block_kept = unit[start : start + BLOCK], kept[start : start + BLOCK]
            for earlier in range(0, start, BLOCK):
                rivals = slice(earlier, earlier + BLOCK)
                block_kept &= ~((np.abs(block @ unit[rivals].T) > limit) & kept[rivals]).any(axis=1)
            close = np.triu(np.abs(block @ block.T) > limit, k=1)
            for feature in np.flatnonzero(close.any(axis=1)):
                if block_kept[feature]:
                    block_kept &= ~close[feature]
        return {"columns": np.sort(order[kept])}
