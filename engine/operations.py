"""The plain functions that the graph's nodes run on the workers."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from ..storage.results import Result
from ..storage.store_values import read_values
from .data import Data, Fold
from .metrics import METRICS, Predictions, defined_mean
from .models import Model
from .steps.base import State, Step


class Operation:
    is_fit: ClassVar[bool] = False

    @property
    def stage(self) -> str:
        return type(self).__name__.lower()

    @property
    def cheap(self) -> bool:
        """Whether it shares the task that made its input."""
        return True

    @property
    def saved(self) -> bool:
        return False

    @property
    def path(self) -> str | None:
        """Operations with the same inputs and the same path run as one call of `run_path`."""
        return None

    def run(self, *inputs: Any) -> Any:
        raise NotImplementedError

    @classmethod
    def run_path(cls, path: Sequence[Any], *inputs: Any) -> list[Any]:
        return [operation.run(*inputs) for operation in path]


@dataclass
class Load(Operation):
    store: Path
    train: np.ndarray  # rows of the store
    test: np.ndarray
    columns: np.ndarray
    features: np.ndarray
    train_annotations: dict[str, np.ndarray]
    seed: int

    def run(self, *inputs: Any) -> Fold:
        values = read_values(self.store, np.concatenate([self.train, self.test]), self.columns)
        train, test = np.split(values, [len(self.train)])
        return Fold(
            Data(train, self.features, self.train_annotations), Data(test, self.features), self.seed
        )


@dataclass
class Learn(Operation):
    is_fit = True
    step: Step

    @property
    def stage(self) -> str:
        return self.step.stage

    @property
    def cheap(self) -> bool:
        return self.step.cheap

    @property
    def saved(self) -> bool:
        return self.step.saves_state

    @property
    def path(self) -> str:
        return self.step.path_signature()

    @classmethod
    def run_path(cls, path: Sequence[Self], *inputs: Any) -> list[State]:
        (fold,) = inputs
        return path[0].step.learn_path([learn.step for learn in path], fold.train, fold.seed)


@dataclass
class Apply(Operation):
    step: Step

    @property
    def stage(self) -> str:
        return self.step.stage

    def run(self, *inputs: Any) -> Fold:
        fold, state = inputs
        train, test = (self.step.apply(state, side) for side in (fold.train, fold.test))
        if not len(train.features):
            raise ValueError("no feature is left. Loosen this step.")
        history = (*fold.history, (self.stage, len(train.features)))
        return replace(fold, train=train, test=test, history=history)


class Describe(Operation):
    """Record the features that reach the models."""

    @property
    def saved(self) -> bool:
        return True

    def run(self, *inputs: Any) -> Result:
        (fold,) = inputs
        return {
            "features": fold.train.features.tolist(),
            "history": fold.history,
        } | fold.train.scores


@dataclass
class Predict(Operation):
    is_fit = True
    model: Model
    n_classes: int
    calibrated: bool = True

    @property
    def stage(self) -> str:
        return self.model.stage

    @property
    def cheap(self) -> bool:
        return self.model.cheap

    @property
    def saved(self) -> bool:
        return True

    @property
    def path(self) -> str:
        return f"{self.model.path_signature()} {self.calibrated}"

    @classmethod
    def run_path(cls, path: Sequence[Self], *inputs: Any) -> list[Result]:
        (fold,), first = inputs, path[0]
        # A training set may lack a class; models see the others, numbered without gaps.
        present, labels = np.unique(fold.train.labels, return_inverse=True)
        train = replace(fold.train, annotations=fold.train.annotations | {"label": labels})
        fit = first.model.fit if first.calibrated else first.model.fit_uncalibrated
        answers = fit([predict.model for predict in path], train, fold.seed)(fold.test.values)
        results = []
        for answer in answers:
            if not np.isfinite(answer).all():
                raise ValueError("the model gave probabilities that are not numbers.")
            probabilities = np.zeros((len(answer), first.n_classes))
            probabilities[:, present] = answer
            results.append({"probabilities": probabilities})
        return results


@dataclass
class Tune(Operation):
    """Pick the candidate with the best mean inner score, the first on a tie, and refit it.

    The inputs are the outer fold, then for each candidate its result on each inner split.
    """

    is_fit = True
    candidates: Sequence[Model]
    n_classes: int
    inner_truths: Sequence[np.ndarray]
    metric: str
    positive: int | None

    @property
    def stage(self) -> str:
        return self.candidates[0].stage

    @property
    def cheap(self) -> bool:
        return False

    @property
    def saved(self) -> bool:
        return True

    def run(self, *inputs: Any) -> Result:
        fold, inner, metric = inputs[0], iter(inputs[1:]), METRICS[self.metric]

        def next_score(truth: np.ndarray) -> float:
            return metric.score(Predictions(truth, next(inner)["probabilities"], self.positive))

        scores = [[next_score(truth) for truth in self.inner_truths] for _ in self.candidates]
        means = np.array([defined_mean(np.array(row)) for row in scores])
        if np.isnan(means).all():
            raise ValueError(f"{self.metric} is undefined on every inner fold. Change tune_by.")
        best = self.candidates[int(np.nanargmax((metric.sign * means).round(12)))]
        (result,) = Predict.run_path([Predict(best, self.n_classes)], fold)
        settings = [candidate.settings() for candidate in self.candidates]
        chosen = {k: v for k, v in best.settings().items() if any(s[k] != v for s in settings)}
        return result | {"chosen": json.dumps(chosen, default=repr)}
