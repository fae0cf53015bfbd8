"""How alike the features chosen in different folds are."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np


def jaccard(first: set[str], second: set[str]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared)


def mean_jaccard(chosen: Sequence[set[str]]) -> float:
    pairs = [jaccard(*pair) for pair in combinations(chosen, 2)]
    return float(np.mean(pairs)) if pairs else np.nan


def nogueira(chosen: Sequence[set[str]], n_features: int) -> float:
    """1 for equal sets, and 0 on average for random ones (Nogueira, Sechidis and Brown 2018)."""
    n = len(chosen)
    frequency = np.array([*Counter(name for fold in chosen for name in fold).values()]) / n
    share = frequency.sum() / n_features
    if n < 2 or share > 1 - 1e-9:
        return np.nan
    variance = n / (n - 1) * frequency @ (1 - frequency) / n_features
    return float(1 - variance / (share * (1 - share)))
