"""Ranking by mutual information with the label."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import digamma

from ....storage.blocks import block_slices
from ...data import Data, Samples
from ...numerics.moments import z_scores
from .anova import f_statistics
from .base import Ranking, Select, sparse_ranking

NEIGHBOURS = 3
NOISE_OFFSETS = 2**16


@dataclass(eq=False, repr=False)
class MutualInfo(Select):
    method = "mutual_info"
    copies = 1.5

    def order(self, data: Samples, seed: int) -> Ranking:
        information = mutual_information(data.whole(), seed)
        return sparse_ranking(information, f_statistics(data), data, "information")


def mutual_information(data: Data, seed: int) -> np.ndarray:
    """The nearest-neighbour estimator of Ross (2014), as in scikit-learn's `mutual_info_classif`.

    I = psi(n) + <psi(k)> - <psi(class size)> - <psi(m)>, where m counts the samples nearer than the
    k-th neighbour of the same class.
    """
    from ...kernels.neighbours import mean_digamma_of_counts

    rows = np.flatnonzero(np.bincount(data.labels)[data.labels] > 1)
    information = np.zeros(len(data.features))
    if not len(rows):
        return information
    labels = data.labels[rows]
    class_sizes = np.bincount(labels)
    k = np.minimum(NEIGHBOURS, class_sizes - 1)
    constant = digamma(len(rows)) + np.mean(digamma(k[labels]) - digamma(class_sizes[labels]))
    digammas = digamma(np.maximum(np.arange(len(rows) + 1), 1))
    # Faint noise breaks ties. Each feature's comes from its name, not from its position.
    noise = 1e-10 * np.random.default_rng(seed).standard_normal(NOISE_OFFSETS + len(rows))
    offsets = np.array([crc32(name.encode()) % NOISE_OFFSETS for name in data.features])
    for columns in block_slices(len(data.features), 4 * len(rows)):
        scaled = z_scores(data.values[rows, columns]).T
        values = np.ascontiguousarray(
            scaled + sliding_window_view(noise, len(rows))[offsets[columns]]
        )
        near = mean_digamma_of_counts(values, np.argsort(values), labels, k, digammas)
        information[columns] = np.where(scaled.any(axis=1), constant - near, 0)
    return np.maximum(information, 0)
