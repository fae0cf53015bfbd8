"""Resample whole groups of out-of-fold predictions. Nothing is refitted."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..metrics import Metric, Predictions, defined_mean

DRAWS = 500


class Bootstrap:
    """`groups` names the group of each row of each fold. A group is drawn for all folds at once."""

    def __init__(self, groups: Sequence[np.ndarray]) -> None:
        names, group_of = np.unique(np.concatenate(groups), return_inverse=True)
        drawn = np.random.default_rng(0).multinomial(
            len(names), [1 / len(names)] * len(names), DRAWS
        )
        self._counts = drawn.take(group_of, axis=1).astype(float)  # (draws, rows of all folds)
        self._sizes = [len(fold) for fold in groups]

    def fold_means(self, metrics: Sequence[Metric], folds: Sequence[Predictions]) -> np.ndarray:
        """Give (metrics, draws): the mean over folds, as in the summary."""
        return self._fold_means(metrics, folds, self._by_fold)

    def corrected_best(
        self, metric: Metric, candidates: Sequence[Sequence[Predictions]]
    ) -> np.ndarray:
        """For each draw, pick the best candidate in the bag and score it out of the bag.

        This is the bootstrap bias correction of Tsamardinos, Greasidou and Borboudakis (2018).
        """
        in_bag = self._scores(metric, candidates, self._counts)
        merit = np.nan_to_num(metric.sign * in_bag, nan=-np.inf).round(12)
        picks, scores = merit.argmax(axis=0), np.empty(DRAWS)
        for pick in np.unique(picks):
            left_out = (self._counts[picks == pick] == 0).astype(float)
            (scores[picks == pick],) = self._scores(metric, [candidates[pick]], left_out)
        return scores

    @cached_property
    def _by_fold(self) -> list[np.ndarray]:
        return self._split(self._counts)

    def _split(self, weights: np.ndarray) -> list[np.ndarray]:
        return [part.copy() for part in np.split(weights, np.cumsum(self._sizes)[:-1], axis=1)]

    @staticmethod
    def _fold_means(
        metrics: Sequence[Metric], folds: Sequence[Predictions], weights: list[np.ndarray]
    ) -> np.ndarray:
        resampled = (replace(p, resamples=w) for p, w in zip(folds, weights, strict=True))
        scores = [[metric.score(p) for metric in metrics] for p in resampled]
        return defined_mean(np.moveaxis(np.array(scores), 0, -1))

    def _scores(
        self, metric: Metric, candidates: Sequence[Sequence[Predictions]], weights: np.ndarray
    ) -> np.ndarray:
        """Pool the folds where the metric allows: a third of one fold often lacks a class."""
        if metric.ranks:
            by_fold = self._split(weights)
            return np.array([self._fold_means([metric], c, by_fold)[0] for c in candidates])
        weights = weights / np.repeat(self._sizes, self._sizes)  # so that folds count equally
        return np.array([metric.score(replace(pooled(c), resamples=weights)) for c in candidates])


def pooled(folds: Iterable[Predictions]) -> Predictions:
    parts = ((fold.truth, fold.probabilities, fold.positive) for fold in folds)
    truth, probabilities, positive = zip(*parts, strict=True)
    return Predictions(np.concatenate(truth), np.concatenate(probabilities), positive[0])
