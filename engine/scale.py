"""Which scale a matrix is on. The rule is in docs/methods.md."""

from typing import Literal

import numpy as np

Scale = Literal["counts", "linear", "log", "zscore"]


def detect_scale(values: np.ndarray) -> Scale:
    missing = np.isnan(values)
    known = values[~missing]
    non_zero = known[known != 0]
    if not non_zero.size:
        return "linear"
    if np.mean(known < 0) > 0.25:
        columns = values[:, ~missing.all(axis=0)]
        mean, sd = np.nanmean(columns, axis=0), np.nanstd(columns, axis=0)
        if (sd > 0).any() and np.median(np.abs(mean[sd > 0]) / sd[sd > 0]) < 0.5:
            return "zscore"
    typical_total = np.median(np.nansum(values, axis=1))
    # Shares still count when rare features were filtered out after closing.
    if known.min() >= 0 and typical_total <= 1.01:
        return "linear"
    if np.allclose(np.nansum(values, axis=1), 100, rtol=0.01):
        return "linear"
    if np.percentile(non_zero, 99) <= 30:
        return "log"
    if known.min() >= 0 and np.mean(non_zero == np.round(non_zero)) >= 0.8:
        return "counts"
    return "linear"
