"""How anything is chosen on the inner splits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..metrics import METRICS, Predictions, defined_mean


@dataclass(frozen=True)
class Criterion:
    metric: str
    positive: int | None
    n_classes: int

    def score(self, truth: np.ndarray, probabilities: np.ndarray) -> float:
        return METRICS[self.metric].score(Predictions(truth, probabilities, self.positive))

    def best(self, scores: Sequence[Sequence[float]]) -> int:
        """From each candidate's score on each split, pick the best mean, the first on a tie."""
        means = np.array([defined_mean(np.array(row)) for row in scores])
        if np.isnan(means).all():
            raise ValueError(f"{self.metric} is undefined on every inner fold. Change tune_by.")
        return int(np.nanargmax((METRICS[self.metric].sign * means).round(12)))
