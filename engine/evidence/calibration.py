"""Whether probabilities mean what they say, and whether acting on them helps."""

import numpy as np

from ..metrics import confidence_bins


def reliability(probabilities: np.ndarray, happened: np.ndarray) -> dict[str, np.ndarray]:
    """In each of ten equal bins that holds any row: the mean forecast, and how often it was so."""
    bins = confidence_bins(probabilities)
    used = np.flatnonzero(bins.any(axis=0))
    n = bins[:, used].sum(axis=0)
    forecast, observed = np.array([probabilities, happened]) @ bins[:, used] / n
    return {"bin_start": used / 10, "n": n, "forecast": forecast, "observed": observed}


def net_benefit(
    probabilities: np.ndarray, happened: np.ndarray, thresholds: np.ndarray
) -> dict[str, np.ndarray]:
    """TP/n - FP/n x t/(1 - t) (Vickers and Elkin 2006). Treating no one gives 0."""
    treated, odds = probabilities >= thresholds[:, None], thresholds / (1 - thresholds)
    true, false = ((treated & side).mean(axis=1) for side in (happened, ~happened))
    treat_all = happened.mean() - (1 - happened.mean()) * odds
    return {"threshold": thresholds, "net_benefit": true - false * odds, "treat_all": treat_all}
