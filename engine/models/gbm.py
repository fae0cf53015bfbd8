"""Gradient boosting (Friedman 2001), as in scikit-learn's `GradientBoostingClassifier`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Field
from scipy.special import log_softmax, softmax

from ..data import Data
from ..numerics.forest import SortedColumns
from ..numerics.trees import Trees, joined
from ..parts import Count, Share, State
from ..splits import stratified_parts
from .base import Additive, Curves, Model

MIN_IMPROVEMENT = 1e-4


@dataclass(eq=False)
class GBM(Model):
    """Stops once the log loss on held-out groups is no better than in any of `patience` rounds.

    `validation_fraction` of the training rows is held out; with 0, all rounds run on all rows.
    """

    name = "gbm"
    cost = 5
    path_parameters = ("n_estimators",)
    copies = SortedColumns.COPIES

    n_estimators: Count = 200
    learning_rate: Share = 0.1
    max_depth: Count = 6
    validation_fraction: Annotated[float, Field(ge=0, le=0.5)] = 0.1
    patience: Count = 10

    @classmethod
    def learn(cls, path: Sequence[Self], data: Data, seed: int) -> State:
        start, trees, losses = max(path, key=lambda model: model.n_estimators)._boost(data, seed)
        return joined(trees)._asdict() | {"start": start, "losses": losses}

    @classmethod
    def predict(cls, path: Sequence[Self], state: State, values: np.ndarray) -> list[np.ndarray]:
        trees, start = Trees.of(state), state["start"]
        ends = (model.n_estimators * len(_boosted(len(start))) for model in path)
        return [softmax(start + trees.total(values, slice(end)), axis=1) for end in ends]

    def curves(self, state: State, data: Data, seed: int) -> Curves:
        return {
            f"{side} log loss by round": list(enumerate(losses[: self.n_estimators], start=1))
            for side, losses in state["losses"].items()
        }

    def additive(self, state: State) -> Additive | None:
        return Additive(Trees.of(state), state["start"])

    def _boost(
        self, data: Data, seed: int
    ) -> tuple[np.ndarray, list[Trees], dict[str, list[float]]]:
        held = self._held_out(data, seed)
        values, labels = np.ascontiguousarray(data.values, np.float32), data.labels
        training = SortedColumns(values[~held], labels[~held])
        truth = np.eye(labels.max() + 1)[labels]
        start = np.log(truth[~held].mean(axis=0))
        raw, rounds = np.tile(start, (len(labels), 1)), []
        sides = {"training": ~held} | ({"validation": held} if held.any() else {})
        losses: dict[str, list[float]] = {side: [] for side in sides}
        for _ in range(self.n_estimators):
            rounds.append(self._round(training, truth[~held], softmax(raw[~held], axis=1)))
            raw += rounds[-1].total(values)
            loss = -log_softmax(raw, axis=1)[truth > 0]
            for side, rows in sides.items():
                losses[side].append(float(loss[rows].mean()))
            *recent, latest = losses.get("validation", [0])[-self.patience - 1 :]
            if len(recent) == self.patience and latest + MIN_IMPROVEMENT >= max(recent):
                break
        return start, rounds, losses

    def _held_out(self, data: Data, seed: int) -> np.ndarray:
        if share := self.validation_fraction:
            held = stratified_parts(data.labels, data.groups, [1 - share, share], seed) == 1
            if set(data.labels[~held]) == set(data.labels):
                return held
        return np.zeros(len(data), bool)

    def _round(self, training: SortedColumns, truth: np.ndarray, p: np.ndarray) -> Trees:
        """Fit a tree to each class's residuals, with a Newton step in each leaf."""
        from ..kernels.boosting import grow_regression_tree

        n_classes, trees = truth.shape[1], []
        rate = self.learning_rate * (1 if n_classes == 2 else (n_classes - 1) / n_classes)
        for label in _boosted(n_classes):
            residuals, curvature = truth[:, label] - p[:, label], p[:, label] * (1 - p[:, label])
            feature, threshold, left_child, leaf_of = grow_regression_tree(
                training.order, training.ordered, residuals, self.max_depth
            )
            top, bottom = (np.bincount(leaf_of, w, len(feature)) for w in (residuals, curvature))
            outputs = np.zeros((len(top), n_classes))
            outputs[:, label] = rate * top / np.where(bottom > 1e-150, bottom, np.inf)
            cover = np.bincount(leaf_of, minlength=len(top))
            trees.append(
                Trees(np.zeros(1, np.int64), feature, threshold, left_child, outputs, cover)
            )
        return joined(trees)


def _boosted(n_classes: int) -> Sequence[int]:
    """With two classes there is one tree in a round, and it scores the second."""
    return [1] if n_classes == 2 else range(n_classes)
