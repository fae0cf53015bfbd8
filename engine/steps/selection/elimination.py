"""Recursive feature elimination (Guyon et al. 2002)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...data import Data, Samples
from ...numerics.forest import Forest
from ...parts import Count, Share
from ..base import best_first
from .anova import f_statistics
from .base import Ranking, Select, ladder

WIDE = 500

# From the columns that are left to their importances, and the forest behind them if there is one.
Weigh = Callable[[np.ndarray], tuple[np.ndarray, Forest | None]]


@dataclass(eq=False, repr=False)
class Elimination(Select):
    """Each round drops the `step` least important features: a count, or a share of those left.

    `auto` is 1, or 0.1 for over 500 features. The rounds do not depend on `keep`: a size that
    falls inside a round is read from that round's importances. Attention scores, where an earlier
    step gave them, weight the importances.
    """

    step: Count | Share | Literal["auto"] = "auto"

    def weigher(self, data: Data, seed: int) -> Weigh:
        raise NotImplementedError

    def sizes_to_try(self, n_features: int) -> list[int]:
        by_default = 0.1 if n_features > WIDE else 1
        return ladder(n_features, by_default if self.step == "auto" else self.step)

    def rank(self, data: Samples, sizes: Sequence[int], seed: int) -> Iterator[Ranking]:
        weigh = self.weigher(data.whole(), seed)
        attention = data.scores.get("attention", np.ones(len(data.features)))
        # A forest on thousands of features leaves most of them tied at no importance.
        tie_order = np.argsort(best_first(f_statistics(data), data.features))
        left, wanted = np.argsort(data.features, kind="stable"), list(sizes)
        for survivors in [*self.sizes_to_try(len(left))[1:], 0]:
            importances, forest = weigh(left)
            order = best_first(importances * attention[left], tie_order[left])
            while wanted and wanted[0] > survivors:
                size = wanted.pop(0)
                yield Ranking(left[order[:size]], forest=forest if size == len(left) else None)
            if not wanted:
                return
            left = left[np.sort(order[:survivors])]
