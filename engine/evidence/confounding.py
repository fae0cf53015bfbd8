"""Predict the label from one sample column, with no omics."""

import numpy as np

MAX_NUMERIC_LEVELS, BINS = 20, 5


def column_probabilities(
    column: np.ndarray, labels: np.ndarray, train: np.ndarray, test: np.ndarray
) -> np.ndarray:
    """Give each test row the class frequencies of the training rows that share its value.

    One pseudo-sample of the overall frequencies breaks ties, and serves values never seen.
    """
    level = _levels(column, train)
    counts = np.zeros((level.max() + 1, labels.max() + 1))
    np.add.at(counts, (level[train], labels[train]), 1)
    counts += counts.sum(axis=0) / len(train)
    return (counts / counts.sum(axis=1, keepdims=True))[level[test]]


def _levels(column: np.ndarray, train: np.ndarray) -> np.ndarray:
    """A measurement, such as a read depth, is cut at its training quantiles. Plate 1405 is not."""
    names, level = np.unique(column, return_inverse=True)
    if len(names) <= max(MAX_NUMERIC_LEVELS, len(column) / 3):
        return level
    try:
        numbers = np.where(column == "", "nan", column).astype(float)
    except ValueError:
        return level
    edges = np.quantile(np.nan_to_num(numbers[train]), np.arange(1, BINS) / BINS)
    return np.where(np.isnan(numbers), BINS, np.searchsorted(edges, numbers))
