"""Gradient boosting (Friedman 2001), as in scikit-learn's `GradientBoostingClassifier`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Field
from scipy.special import log_softmax, softmax

from ..data import Data
from ..forest import UNLIMITED, SortedColumns
from ..parts import Count, Share
from ..splits import stratified_parts
from .base import Curves, Fitted, Model

MIN_IMPROVEMENT = 1e-4

Tree = tuple[
    np.ndarray, ...
]  # the arguments of the kernel `vote`, between the values and the depth


@dataclass(eq=False)
class GBM(Model):
    """Stops once the log loss on held-out groups is no better than in any of `patience` rounds.

    `validation_fraction` of the training rows is held out; with 0, all rounds run on all rows.
    """

    name = "gbm"
    path_parameters = ("n_estimators",)
    copies = SortedColumns.COPIES

    n_estimators: Count = 200
    learning_rate: Share = 0.1
    max_depth: Count = 6
    validation_fraction: Annotated[float, Field(ge=0, le=0.5)] = 0.1
    patience: Count = 10

    @classmethod
    def fit(cls, path: Sequence[Self], data: Data, seed: int) -> Fitted:
        start, rounds, losses = max(path, key=lambda model: model.n_estimators)._boost(data, seed)

        def predict(values: np.ndarray) -> list[np.ndarray]:
            values = np.ascontiguousarray(values, np.float32)
            stages = np.cumsum([_outputs(trees, values, len(start)) for trees in rounds], axis=0)
            return [softmax(start + stages[: m.n_estimators][-1], axis=1) for m in path]

        def curves(position: int) -> Curves:
            limit = path[position].n_estimators
            return {
                f"{side} log loss by round": list(enumerate(values[:limit], start=1))
                for side, values in losses.items()
            }

        return Fitted(predict, curves)

    def _boost(
        self, data: Data, seed: int
    ) -> tuple[np.ndarray, list[list[Tree]], dict[str, list[float]]]:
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
            raw += _outputs(rounds[-1], values, len(start))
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

    def _round(self, training: SortedColumns, truth: np.ndarray, p: np.ndarray) -> list[Tree]:
        """Fit a tree to each class's residuals, with a Newton step in each leaf."""
        from ..kernels.boosting import grow_regression_tree

        n_classes, trees = truth.shape[1], []
        rate = self.learning_rate * (1 if n_classes == 2 else (n_classes - 1) / n_classes)
        for label in [1] if n_classes == 2 else range(n_classes):
            residuals, curvature = truth[:, label] - p[:, label], p[:, label] * (1 - p[:, label])
            *nodes, leaf_of = grow_regression_tree(
                training.order, training.ordered, residuals, self.max_depth
            )
            top, bottom = (np.bincount(leaf_of, w, len(nodes[0])) for w in (residuals, curvature))
            steps = rate * top / np.where(bottom > 1e-150, bottom, np.inf)
            trees.append((np.zeros(1, np.int64), *nodes, steps[:, None]))
        return trees


def _outputs(trees: list[Tree], values: np.ndarray, n_classes: int) -> np.ndarray:
    """With two classes there is one tree, and it scores the second."""
    from ..kernels.forest import vote

    outputs = np.zeros((len(values), n_classes))
    outputs[:, -len(trees) :] = np.hstack([vote(values, *tree, UNLIMITED) for tree in trees])  # pyright: ignore
    return outputs
