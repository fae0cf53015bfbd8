"""Neighbour counts in one dimension, for mutual information."""

import numpy as np

from .compiling import kernel


@kernel
def mean_digamma_of_counts(
    values: np.ndarray,  # (features, rows)
    order: np.ndarray,  # what sorts each feature
    labels: np.ndarray,
    k: np.ndarray,  # for each class
    digammas: np.ndarray,  # by count
) -> np.ndarray:
    """For each feature, average psi(m) over the rows.

    m counts the rows, itself included, that are nearer to a row than its k-th classmate.
    """
    n_features, n_rows = values.shape
    means = np.zeros(n_features)
    line = np.empty(n_rows)
    places = np.empty((len(k), n_rows), np.int64)  # of each class's rows in `line`
    sizes = np.empty(len(k), np.int64)
    for feature in range(n_features):
        sizes[:] = 0
        for place in range(n_rows):
            row = order[feature, place]
            line[place] = values[feature, row]
            places[labels[row], sizes[labels[row]]] = place
            sizes[labels[row]] += 1
        for label in range(len(k)):
            size, reach = sizes[label], k[label]
            low = high = 0
            for member in range(size):
                centre = line[places[label, member]]
                # The k nearest classmates are a window of k + 1 around this one.
                radius = line[-1] - line[0]
                for first in range(max(member - reach, 0), min(member, size - 1 - reach) + 1):
                    left, right = places[label, first], places[label, first + reach]
                    radius = min(radius, max(centre - line[left], line[right] - centre))
                # Neither end of the ball ever moves left, so the pointers only advance.
                while low < n_rows and centre - line[low] >= radius:
                    low += 1
                while high < n_rows and line[high] - centre < radius:
                    high += 1
                means[feature] += digammas[max(high - low, 1)]
    return means / n_rows
