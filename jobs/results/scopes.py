"""A scope is one dataset under one validation. Only within it are scores compared."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from ...engine.evidence.bootstrap import Bootstrap
from ...engine.evidence.confounding import column_probabilities
from ...engine.evidence.estimates import Estimate, corrected_t, from_draws
from ...engine.metrics import METRICS, Predictions, defined_mean
from .saved_cells import Configuration, SavedCell, all_metrics

T = TypeVar("T")
MAX_RESAMPLED_SEEDS = 10
POSITION = {name: position for position, name in enumerate(METRICS)}


def grouped(items: Iterable[T], keys: Iterable[Any]) -> dict[Any, list[T]]:
    groups: dict[Any, list[T]] = {}
    for item, key in zip(items, keys, strict=True):
        groups.setdefault(key, []).append(item)
    return groups


@dataclass(eq=False)
class Scored:
    """One way of predicting, on every fold of a scope."""

    scope: "Scope"
    probabilities: list[np.ndarray]
    scores: np.ndarray  # (metrics, folds)

    @property
    def folds(self) -> Iterator[Predictions]:
        pairs = zip(self.scope.folds, self.probabilities, strict=True)
        return (cell.predicted_as(probabilities) for cell, probabilities in pairs)

    @property
    def resampled(self) -> list[Predictions]:
        return list(islice(self.folds, self.scope.n_resampled))

    @cached_property
    def means(self) -> np.ndarray:
        return defined_mean(self.scores)

    @property
    def score(self) -> float:
        return self.means[POSITION[self.scope.tune_by]]

    @cached_property
    def draws(self) -> np.ndarray:
        return self.scope.bootstrap.fold_means(list(METRICS.values()), self.resampled)

    @cached_property
    def estimate(self) -> Estimate:
        """Of every metric."""
        raw = self.scope.estimate(self)
        low, high = np.array([metric.limits for metric in METRICS.values()]).T
        return raw._replace(low=raw.low.clip(low, high), high=raw.high.clip(low, high))


class Scope:
    def __init__(self, cells: list[SavedCell]) -> None:
        self.cells: dict[Configuration, list[SavedCell]] = grouped(
            cells, (cell.configuration for cell in cells)
        )
        self.folds = next(iter(self.cells.values()))  # all configurations have the same splits
        evaluation = self.folds[0].evaluation
        self.scheme = evaluation["scheme"]
        self.dataset, self.validation = evaluation["dataset"], evaluation["validation"]
        self.tune_by, self.external = evaluation["tune_by"], evaluation["external"]
        self.key = {"dataset": self.dataset, "validation": self.validation}
        self.picked_in: Scope | None = None if self.external else self

    @cached_property
    def scores(self) -> dict[Configuration, np.ndarray]:
        """(metrics, folds), NaN where a cell is not done."""
        undone = np.full(len(METRICS), np.nan)
        return {
            name: np.array([all_metrics(c.predictions) if c.result else undone for c in cells]).T
            for name, cells in self.cells.items()
        }

    @cached_property
    def finished(self) -> dict[Configuration, Scored]:
        """A configuration with an unfinished cell has no scores: they would cover fewer folds."""
        return {
            configuration: Scored(
                self,
                [cell.result["probabilities"] for cell in cells if cell.result],
                self.scores[configuration],
            )
            for configuration, cells in self.cells.items()
            if all(cell.result for cell in cells)
        }

    @cached_property
    def ranking(self) -> list[Configuration]:
        sign = METRICS[self.tune_by].sign
        merits = {c: round(sign * scored.score, 12) for c, scored in self.finished.items()}
        return sorted((c for c in merits if not np.isnan(merits[c])), key=lambda c: -merits[c])

    @cached_property
    def winner(self) -> Configuration | None:
        """Picking on external scores would leave nothing to test the pick, so they borrow one."""
        if not (self.picked_in and self.picked_in.ranking):
            return None
        winner = self.picked_in.ranking[0]._replace(**self.key)
        return winner if winner in self.finished else None

    @property
    def featured(self) -> Configuration | None:
        """The one that is shown in detail."""
        in_order = sorted(self.finished, key=lambda c: c.ablation != self.reference[0])
        return self.winner or next(iter(in_order), None)

    @cached_property
    def learners(self) -> list[str]:
        """The models, best first, without the baseline, which no step changes."""
        kinds = {
            c.model: self.cells[c][0].pipeline["models"][c.model]["name"] for c in self.ranking
        }
        return [model for model, kind in kinds.items() if kind != "baseline"]

    @property
    def on_reference(self) -> Configuration:
        """The first configuration of the reference pipeline."""
        return next(c for c in self.cells if (c.ablation, c.zero_scheme) == self.reference)

    @cached_property
    def first_schemes(self) -> dict[str, str]:
        """By ablation."""
        return {c.ablation: c.zero_scheme for c in reversed(self.cells)}

    @property
    def reference(self) -> tuple[str, str]:
        """The ablation and zero scheme that the others are measured from."""
        ablation = "full" if "full" in self.first_schemes else next(iter(self.cells)).ablation
        return ablation, self.first_schemes[ablation]

    @cached_property
    def n_resampled(self) -> int:
        """The folds of the first seeds. More would add only time: the samples are the same."""
        seeds = list(dict.fromkeys(cell.split["seed"] for cell in self.folds))[:MAX_RESAMPLED_SEEDS]
        in_order = [cell.split["seed"] in seeds for cell in self.folds]
        return len(in_order) - in_order[::-1].index(True)

    @cached_property
    def bootstrap(self) -> Bootstrap:
        folds = self.folds[: self.n_resampled]
        return Bootstrap([cell.study["groups"][cell.split["test"]] for cell in folds])

    @cached_property
    def _test_set(self) -> np.ndarray:
        """For each fold. Seeds that test the same samples add no evidence, and are averaged."""
        keys = ((cell.split["evaluation"], cell.split["test"].tobytes()) for cell in self.folds)
        numbers: dict[Any, int] = {}
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys])

    @property
    def test(self) -> str:
        return "bootstrap" if self.external or not self._test_set.any() else "corrected t"

    def estimate(self, scored: Scored, minus: Scored | None = None) -> Estimate:
        """Give every metric's mean, or its paired difference, with an interval."""
        scores = scored.scores - (minus.scores if minus else 0)
        if self.test == "bootstrap":
            return from_draws(defined_mean(scores), scored.draws - (minus.draws if minus else 0))
        by_set = [np.bincount(self._test_set, row) / np.bincount(self._test_set) for row in scores]
        return corrected_t(np.array(by_set), self._test_to_train)._replace(
            value=defined_mean(scores)
        )

    @cached_property
    def _test_to_train(self) -> float:
        test, train = (sum(len(c.split[side]) for c in self.folds) for side in ("test", "train"))
        return test / train

    @cached_property
    def baseline(self) -> Scored:
        """The training rows' class frequencies, whether or not the sweep has that model."""
        return self.by_column(None)

    def by_column(self, name: str | None) -> Scored:
        probabilities, scores = [], []
        for cell in self.folds:
            labels = cell.study["labels"]
            column = cell.study["technical"].get(name, np.full(len(labels), ""))
            p = column_probabilities(column, labels, cell.split["train"], cell.split["test"])
            probabilities.append(p)
            scores.append(all_metrics(cell.predicted_as(p)))
        return Scored(self, probabilities, np.array(scores).T)

    def by_test_set(self, configuration: Configuration) -> dict[str, list[SavedCell]]:
        """Other datasets may have other classes, so each stands apart."""
        cells = self.cells[configuration]
        return grouped(cells, (c.split["fold"] if self.external else self.dataset for c in cells))


def scopes_of(cells: list[SavedCell]) -> list[Scope]:
    scopes = [Scope(own) for own in grouped(cells, (c.configuration[:2] for c in cells)).values()]
    for scope in (scope for scope in scopes if scope.external):
        internal = (s for s in scopes if s.dataset == scope.dataset and not s.external)
        scope.picked_in = next(internal, None)
    return scopes
