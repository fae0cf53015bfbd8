"""Scores from class numbers and probabilities. What the test rows leave undefined is NaN."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Predictions:
    truth: np.ndarray
    probabilities: np.ndarray
    positive: int | None = None  # of two classes, the one that sensitivity and AUPRC describe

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
    def support(self) -> np.ndarray:
        return self.confusion.sum(axis=1)

    @cached_property
    def called(self) -> np.ndarray:
        return self.confusion.sum(axis=0)

    @cached_property
    def hits(self) -> np.ndarray:
        return self.confusion.diagonal()

    @cached_property
    def curves(self) -> list[tuple[np.ndarray, np.ndarray] | None]:
        """For each class against the rest: true and false positives at each distinct threshold."""
        curves = []
        for is_class, scores in zip(self.one_hot.T, self.probabilities.T, strict=True):
            order = np.argsort(-scores)
            ends = np.flatnonzero(np.append(np.diff(scores[order]), 1))
            true = np.cumsum(is_class[order])[ends]
            curves.append((true, ends + 1 - true) if 0 < true[-1] < len(scores) else None)
        return curves

    def from_curves(self, summarise: Callable[[np.ndarray, np.ndarray], float]) -> np.ndarray:
        return np.array([summarise(*curve) if curve else np.nan for curve in self.curves])

    def overall(self, per_class: np.ndarray) -> float:
        """The positive class's value if there is one, else the mean over classes."""
        return defined_mean(per_class) if self.positive is None else per_class[self.positive]


def defined_mean(values: np.ndarray) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if known.size else np.nan


def _ratio(top: np.ndarray | float, bottom: np.ndarray | float) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, np.nan)


def recall(p: Predictions) -> np.ndarray:
    return _ratio(p.hits, p.support)


def precision(p: Predictions) -> np.ndarray:
    """A class that occurs but is never predicted scores 0, as in scikit-learn."""
    return _ratio(p.hits, np.maximum(p.called, p.support > 0))


def f1(p: Predictions) -> np.ndarray:
    return _ratio(2 * p.hits, p.support + p.called)


def specificity(p: Predictions) -> np.ndarray:
    return 1 - _ratio(p.called - p.hits, len(p.truth) - p.support)


def auroc(p: Predictions) -> np.ndarray:
    return p.from_curves(
        lambda true, false: float(np.trapezoid([0, *true / true[-1]], [0, *false / false[-1]]))
    )


def auprc(p: Predictions) -> np.ndarray:
    """Average precision."""
    return p.from_curves(
        lambda true, false: np.diff(true, prepend=0) @ (true / (true + false)) / true[-1]
    )


def sensitivity_at_90(p: Predictions) -> np.ndarray:
    """The best sensitivity of any threshold with a specificity of at least 90%."""
    return p.from_curves(
        lambda true, false: true[10 * false <= false[-1]].max(initial=0) / true[-1]
    )


def _kappa(p: Predictions) -> float:
    n, by_chance = len(p.truth), p.support @ p.called
    return float(_ratio(n * p.hits.sum() - by_chance, n * n - by_chance))


def _mcc(p: Predictions) -> float:
    n = float(len(p.truth))
    spread = (n * n - p.support @ p.support) * (n * n - p.called @ p.called)
    return (n * p.hits.sum() - p.support @ p.called) / np.sqrt(spread) if spread else 0.0


def _brier(p: Predictions) -> float:
    return np.sum((p.probabilities - p.one_hot) ** 2) / len(p.truth)


def _log_loss(p: Predictions) -> float:
    return -np.log(np.maximum(p.probabilities[p.one_hot], np.finfo(float).eps)).mean()


def _ece(p: Predictions) -> float:
    """The gap between confidence and accuracy, over ten bins of equal width."""
    confidence = p.probabilities.max(axis=1)
    bins = np.minimum(confidence * 10, 9).astype(int)
    return np.abs(np.bincount(bins, (p.predicted == p.truth) - confidence)).sum() / len(bins)


@dataclass(frozen=True)
class Metric:
    score: Callable[[Predictions], float]
    reads_probabilities: bool = False
    sign: int = 1  # -1 where less is better
    limits: tuple[float, float] = (0, 1)


METRICS = {
    "accuracy": Metric(lambda p: p.hits.sum() / len(p.truth)),
    "balanced_accuracy": Metric(lambda p: defined_mean(recall(p))),
    "macro_precision": Metric(lambda p: defined_mean(precision(p))),
    "macro_f1": Metric(lambda p: defined_mean(f1(p))),
    "sensitivity": Metric(lambda p: p.overall(recall(p))),
    "specificity": Metric(lambda p: p.overall(specificity(p))),
    "kappa": Metric(_kappa, limits=(-1, 1)),
    "mcc": Metric(_mcc, limits=(-1, 1)),
    "auroc": Metric(lambda p: p.overall(auroc(p)), True),
    "auprc": Metric(lambda p: p.overall(auprc(p)), True),
    "sensitivity_at_90": Metric(lambda p: p.overall(sensitivity_at_90(p)), True),
    "brier": Metric(_brier, True, sign=-1, limits=(0, 2)),
    "brier_mean": Metric(lambda p: _brier(p) / p.probabilities.shape[1], True, sign=-1),
    "log_loss": Metric(_log_loss, True, sign=-1, limits=(0, np.inf)),
    "ece": Metric(_ece, True, sign=-1),
}
PER_CLASS = {m.__name__: m for m in (precision, recall, specificity, f1, auroc, auprc)}
