"""Keep the features with the largest robust spread."""

from dataclasses import dataclass, replace

import numpy as np

from ..data import Samples
from ..facts import Facts
from ..numerics.moments import column_medians
from ..parts import Count, Share, State, portion
from .base import Filter, best_first


@dataclass(eq=False, repr=False)
class MADFilter(Filter):
    """Keep the top `keep`, a count or a share, by median absolute deviation."""

    name = "mad_filter"
    cheap = True
    accepts_missing = True
    copies = 3

    keep: Count | Share = 0.4

    def check(self, facts: Facts) -> Facts:
        return replace(facts, n_features=portion(self.keep, facts.n_features))

    def learn(self, data: Samples, seed: int) -> State:
        values = np.asfortranarray(data.whole().values)
        spread = column_medians(np.abs(values - column_medians(values)))
        order = best_first(np.nan_to_num(spread, nan=-1), data.features)
        return {"columns": np.sort(order[: portion(self.keep, len(order))])}
