"""Probabilities for classifiers that give only margins: temperature scaling (Guo et al. 2017).

One positive factor multiplies all margins, so the predicted class stays the classifier's own.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from ..data import Data
from ..splits import stratified_parts

FOLDS = 5


def two_sided(decision: np.ndarray) -> np.ndarray:
    """scikit-learn gives one margin for two classes; give one for each."""
    return np.column_stack([-decision, decision]) if decision.ndim == 1 else decision


def calibration_splits(data: Data, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Split the training rows by group, and keep the splits that can learn every class."""
    part = stratified_parts(data.labels, data.groups, [1 / FOLDS] * FOLDS, seed)
    splits = [(np.flatnonzero(part != i), np.flatnonzero(part == i)) for i in np.unique(part)]
    return [split for split in splits if set(data.labels[split[0]]) == set(data.labels)]


def fit_sharpness(
    margins: Callable[[np.ndarray, np.ndarray], np.ndarray], data: Data, seed: int
) -> float:
    """Find the factor with the least log loss on held-out groups of the training rows.

    `margins(train, test)` fits on the first rows and gives (test rows, classes) margins.
    """
    labels, sizes = data.labels, np.bincount(data.labels)
    splits = calibration_splits(data, seed)
    if not splits:
        return 1.0
    held_out = np.concatenate([margins(train, test) for train, test in splits])
    truth = np.concatenate([labels[test] for _, test in splits])
    # Platt's soft targets keep the factor finite when the classes separate.
    doubt = (1 / (sizes[truth] + 2))[:, None]
    targets = np.where(np.eye(len(sizes), dtype=bool)[truth], 1 - doubt, doubt / (len(sizes) - 1))

    def loss(log_sharpness: float) -> float:
        return -np.sum(targets * log_softmax(np.exp(log_sharpness) * held_out, axis=1))

    best: Any = minimize_scalar(loss, bounds=(-7, 9), method="bounded")
    return float(np.exp(best.x))
