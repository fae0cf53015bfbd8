"""Scores from class numbers and probabilities. What the test rows leave undefined is NaN."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

Score = Any  # a float, or an array with one for each resample


class Curve(NamedTuple):
    """One class against the rest: true and false positives at each distinct threshold."""

    true: np.ndarray
    false: np.ndarray


@dataclass(frozen=True)
class Predictions:
    truth: np.ndarray
    probabilities: np.ndarray
    positive: int | None = None  # of two classes, the one that sensitivity and AUPRC describe
    resamples: np.ndarray | None = None  # (resamples, rows): how much each row counts in each

    @cached_property
    def weights(self) -> np.ndarray:
        return np.ones(len(self.truth)) if self.resamples is None else self.resamples

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1)

    @cached_property
    def one_hot(self) -> np.ndarray:
        return self.truth[:, None] == np.arange(self.probabilities.shape[1])

    @cached_property
    def confusion(self) -> np.ndarray:
        """Rows are true classes and columns predicted ones."""
        k = self.probabilities.shape[1]
        return np.bincount(self.truth * k + self.predicted, minlength=k * k).reshape(k, k)

    @cached_property
    def size(self) -> Score:
        return self.weights.sum(axis=-1)

    @cached_property
    def support(self) -> np.ndarray:
        return self.weights @ self.one_hot

    @cached_property
    def called(self) -> np.ndarray:
        return self.weights @ (self.predicted[:, None] == np.arange(self.probabilities.shape[1]))

    @cached_property
    def hits(self) -> np.ndarray:
        return self.weights @ (self.one_hot & (self.predicted == self.truth)[:, None])

    @cached_property
    def _curves(self) -> dict[int, Curve]:
        return {}

    def curve(self, label: int) -> Curve:
        if label not in self._curves:
            scores = self.probabilities[:, label]
            order = np.argsort(-scores)
            ends = np.flatnonzero(np.append(np.diff(scores[order]), 1))
            weights, is_class = self.weights.take(order, axis=-1), self.truth[order] == label
            sides = (np.cumsum(weights * side, axis=-1) for side in (is_class, ~is_class))
            self._curves[label] = Curve(*(side.take(ends, axis=-1) for side in sides))
        return self._curves[label]

    def mean(self, by_row: np.ndarray) -> Score:
        return _ratio(self.weights @ by_row, self.size)

    def overall(self, per_class: np.ndarray) -> Score:
        """The positive class's value if there is one, else the mean over classes."""
        return defined_mean(per_class) if self.positive is None else per_class.T[self.positive]


def defined_mean(values: np.ndarray) -> Score:
    """Average the last axis, without its NaNs."""
    known = ~np.isnan(values)
    return _ratio(values.sum(axis=-1, where=known), known.sum(axis=-1))


def _ratio(top: Score, bottom: Score) -> Score:
    return top / np.where(bottom > 1e-12, bottom, np.nan)


def recall(p: Predictions) -> np.ndarray:
    return _ratio(p.hits, p.support)


def precision(p: Predictions) -> np.ndarray:
    """A class that occurs but is never predicted scores 0, as in scikit-learn."""
    return _ratio(p.hits, np.where(p.called > 0, p.called, p.support))


def f1(p: Predictions) -> np.ndarray:
    return _ratio(2 * p.hits, p.support + p.called)


def specificity(p: Predictions) -> np.ndarray:
    return 1 - _ratio(p.called - p.hits, p.support.sum(axis=-1, keepdims=True) - p.support)


@dataclass(frozen=True)
class FromCurves:
    """`area` is in counts: it is divided by the positives times the negatives."""

    area: Callable[[np.ndarray, np.ndarray], Score]

    def of_class(self, p: Predictions, label: int) -> Score:
        true, false = p.curve(label)
        return _ratio(self.area(true, false), true[..., -1] * false[..., -1])

    def per_class(self, p: Predictions) -> np.ndarray:
        return np.array([self.of_class(p, label) for label in range(p.probabilities.shape[1])]).T

    def overall(self, p: Predictions) -> Score:
        if p.positive is None:
            return defined_mean(self.per_class(p))
        return self.of_class(p, p.positive)


@FromCurves
def auroc(true: np.ndarray, false: np.ndarray) -> Score:
    trapezoids = np.vecdot(np.diff(false), true[..., 1:] + true[..., :-1])
    return (trapezoids + false[..., 0] * true[..., 0]) / 2


@FromCurves
def auprc(true: np.ndarray, false: np.ndarray) -> Score:
    """Average precision."""
    precisions = true / np.maximum(true + false, 1e-300)
    return np.vecdot(np.diff(true, prepend=0), precisions) * false[..., -1]


@FromCurves
def sensitivity_at_90(true: np.ndarray, false: np.ndarray) -> Score:
    """The best sensitivity of any threshold with a specificity of at least 90%."""
    return true.max(axis=-1, where=10 * false <= false[..., -1:], initial=0) * false[..., -1]


def _kappa(p: Predictions) -> Score:
    by_chance = np.vecdot(p.support, p.called)
    return _ratio(p.size * p.hits.sum(axis=-1) - by_chance, p.size**2 - by_chance)


def _mcc(p: Predictions) -> Score:
    spreads = [np.maximum(p.size**2 - np.vecdot(n, n), 0) for n in (p.support, p.called)]
    agreement = p.size * p.hits.sum(axis=-1) - np.vecdot(p.support, p.called)
    return np.nan_to_num(_ratio(agreement, np.sqrt(spreads[0] * spreads[1])))


def _brier(p: Predictions) -> Score:
    return p.mean(((p.probabilities - p.one_hot) ** 2).sum(axis=1))


def _log_loss(p: Predictions) -> Score:
    return p.mean(-np.log(np.maximum(p.probabilities[p.one_hot], np.finfo(float).eps)))


def confidence_bins(probabilities: np.ndarray) -> np.ndarray:
    """Give (rows, 10): which of ten bins of equal width each probability is in."""
    return np.minimum(probabilities * 10, 9).astype(int)[:, None] == np.arange(10)


def _ece(p: Predictions) -> Score:
    """The gap between confidence and accuracy."""
    confidence = p.probabilities.max(axis=1)
    gaps = confidence_bins(confidence) * ((p.predicted == p.truth) - confidence)[:, None]
    return _ratio(np.abs(p.weights @ gaps).sum(axis=-1), p.size)


@dataclass(frozen=True)
class Metric:
    score: Callable[[Predictions], Score]
    reads_probabilities: bool = False
    sign: int = 1  # -1 where less is better
    limits: tuple[float, float] = (0, 1)
    ranks: bool = False  # it compares rows, so rows from different models must not be pooled


METRICS = {
    "accuracy": Metric(lambda p: p.mean(p.predicted == p.truth)),
    "balanced_accuracy": Metric(lambda p: defined_mean(recall(p))),
    "macro_precision": Metric(lambda p: defined_mean(precision(p))),
    "macro_f1": Metric(lambda p: defined_mean(f1(p))),
    "sensitivity": Metric(lambda p: p.overall(recall(p))),
    "specificity": Metric(lambda p: p.overall(specificity(p))),
    "kappa": Metric(_kappa, limits=(-1, 1)),
    "mcc": Metric(_mcc, limits=(-1, 1)),
    "auroc": Metric(auroc.overall, True, ranks=True),
    "auprc": Metric(auprc.overall, True, ranks=True),
    "sensitivity_at_90": Metric(sensitivity_at_90.overall, True, ranks=True),
    "brier": Metric(_brier, True, sign=-1, limits=(0, 2)),
    "brier_mean": Metric(lambda p: _brier(p) / p.probabilities.shape[1], True, sign=-1),
    "log_loss": Metric(_log_loss, True, sign=-1, limits=(0, np.inf)),
    "ece": Metric(_ece, True, sign=-1),
}
PER_CLASS: dict[str, Callable[[Predictions], np.ndarray]] = {
    "precision": precision,
    "recall": recall,
    "specificity": specificity,
    "f1": f1,
    "auroc": auroc.per_class,
    "auprc": auprc.per_class,
}
