"""Means and paired differences, with 95% intervals and p-values for a true value of 0."""

from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, ndtr, stdtr, stdtrit

from ..metrics import defined_mean


class Estimate(NamedTuple):
    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray


def corrected_t(scores: np.ndarray, test_to_train: float) -> Estimate:
    """The corrected resampled t-test (Nadeau and Bengio 2003) on (..., folds) scores.

    t = mean / sqrt((1/J + n_test/n_train) var), with J - 1 degrees of freedom.
    """
    n, mean = (~np.isnan(scores)).sum(axis=-1), defined_mean(scores)
    n = np.where(n > 1, n, np.nan)
    error = np.sqrt((1 / n + test_to_train) * _variance(scores))
    margin = stdtrit(n - 1, 0.975) * error
    return Estimate(mean, mean - margin, mean + margin, 2 * stdtr(n - 1, -_size(mean, error)))


def from_draws(value: np.ndarray, draws: np.ndarray) -> Estimate:
    """The percentile interval of (..., draws).

    p comes from the draws' standard error: a count of 500 could not be small enough for Holm.
    """
    ordered, last = np.sort(draws), np.maximum((~np.isnan(draws)).sum(axis=-1) - 1, 0)
    places = np.rint(last[..., None] * np.array([0.025, 0.975])).astype(int)
    low, high = np.moveaxis(np.take_along_axis(ordered, places, axis=-1), -1, 0)
    return Estimate(value, low, high, 2 * ndtr(-_size(value, np.sqrt(_variance(draws)))))


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact test, from the numbers of samples that only one of two models gets right."""
    fewer, both = min(only_first, only_second), only_first + only_second
    return min(2 * float(bdtr(fewer, both, 0.5)), 1.0)


def holm(p: np.ndarray) -> np.ndarray:
    """Adjust a family of p-values. Those that are NaN are not part of it."""
    order, n = np.argsort(p), np.count_nonzero(~np.isnan(p))
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(np.minimum(p[order] * (n - np.arange(len(p))), 1))
    return adjusted


def _variance(values: np.ndarray) -> np.ndarray:
    n = (~np.isnan(values)).sum(axis=-1)
    squares = (values - defined_mean(values)[..., None]) ** 2
    return defined_mean(squares) * n / np.where(n > 1, n - 1, np.nan)


def _size(value: np.ndarray, error: np.ndarray) -> np.ndarray:
    """Equal scores give 0, whatever their rounding errors."""
    return np.abs(value).round(12) / np.maximum(error, 1e-15)
