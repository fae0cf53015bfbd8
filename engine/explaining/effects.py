"""How each feature differs between one class and the rest, with no model."""

import numpy as np
from scipy.special import ndtr
from scipy.stats import rankdata


def rank_effects(values: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give (features, classes) rank-biserial correlations, 2 AUC - 1, and Mann-Whitney p-values.

    Missing values are skipped. The normal approximation allows for ties.
    """
    ranks = rankdata(values, axis=0, nan_policy="omit").T
    known, one_hot = ~np.isnan(ranks), np.eye(labels.max() + 1)[labels]
    n, inside = known.sum(axis=1, keepdims=True), known @ one_hot
    centred, pairs = np.nan_to_num(ranks - (n + 1) / 2), inside * (n - inside)
    excess = centred @ one_hot
    variance = pairs * (centred**2).sum(axis=1, keepdims=True) / np.maximum(n * (n - 1), 1)
    z = excess / np.sqrt(np.where(variance > 0, variance, np.inf))
    return 2 * excess / np.maximum(pairs, 1), 2 * ndtr(-np.abs(z))
