"""Elimination by a linear SVM's squared weights."""

from dataclasses import dataclass

import numpy as np
from sklearn.svm import SVC

from ...data import Data
from ...facts import Facts
from ...numerics.moments import z_scores
from ...numerics.support_vectors import dual_form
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
            weights = by_feature[left] @ dual_form(machine, len(gram))[0]
            return (weights**2).sum(axis=1), None

        return weigh
