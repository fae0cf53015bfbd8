"""libsvm's solution as plain arrays."""

from itertools import combinations

import numpy as np
from sklearn.svm import SVC


def dual_form(machine: SVC, n_samples: int) -> tuple[np.ndarray, np.ndarray]:
    """Give (samples, pairs of classes) weights, and offsets. Above 0, a pair's first class wins."""
    of_class = np.split(np.arange(len(machine.support_)), np.cumsum(machine.n_support_)[:-1])
    pairs = list(combinations(range(len(of_class)), 2))
    weights, packed = np.zeros((n_samples, len(pairs))), np.asarray(machine.dual_coef_)
    for pair, (first, second) in enumerate(pairs):
        for vectors, row in ((of_class[first], second - 1), (of_class[second], first)):
            weights[machine.support_[vectors], pair] = packed[row, vectors]
    sign = -1 if len(pairs) == 1 else 1  # scikit-learn turns two classes round
    return sign * weights, sign * machine.intercept_
