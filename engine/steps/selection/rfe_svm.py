"""Elimination by a linear SVM's squared weights."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from sklearn.svm import SVC

from ...data import Data
from ...facts import Facts
from ...moments import z_scores
from ...parts import Positive
from .elimination import Elimination, Weigh


@dataclass(eq=False, repr=False)
class RFESVM(Elimination):
    """Fits on z-scores. Each round takes the dropped features out of one Gram matrix."""

    method = "rfe_svm"
    copies = 4

    C: Positive = 1.0

    def bytes_held(self, facts: Facts) -> float:
        return super().bytes_held(facts) + 2 * 8 * facts.n_samples**2

    def weigher(self, data: Data, seed: int) -> Weigh:
        by_feature = np.ascontiguousarray(z_scores(data.values).T)
        gram, present = by_feature.T @ by_feature, np.arange(len(by_feature))

        def weigh(left: np.ndarray) -> tuple[np.ndarray, None]:
            nonlocal gram, present
            dropped = by_feature[np.setdiff1d(present, left, assume_unique=True)]
            gram, present = gram - dropped.T @ dropped, left
            machine = SVC(C=self.C, kernel="precomputed").fit(gram, data.labels)
            weights = by_feature[left] @ _dual_weights(machine, len(gram))
            return (weights**2).sum(axis=1), None

        return weigh


def _dual_weights(machine: SVC, n_samples: int) -> np.ndarray:
    """Unpack libsvm's coefficients into (samples, pairs of classes)."""
    of_class = np.split(np.arange(len(machine.support_)), np.cumsum(machine.n_support_)[:-1])
    pairs = list(combinations(range(len(of_class)), 2))
    weights, packed = np.zeros((n_samples, len(pairs))), np.asarray(machine.dual_coef_)
    for pair, (first, second) in enumerate(pairs):
        for vectors, row in ((of_class[first], second - 1), (of_class[second], first)):
            weights[machine.support_[vectors], pair] = packed[row, vectors]
    return weights
