"""Fit models, tune them and blend them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Literal

import numpy as np

from ...storage.results import Result
from ..classifier import over_all_classes, with_dense_labels
from ..models import Ensemble, Model
from ..parts import Part
from .base import Operation
from .choosing import Criterion

# How much of a fit is wanted. Each includes those before it.
Detail = Literal["tuning", "probabilities", "curves"]


@dataclass
class Predict(Operation):
    model: Model
    n_classes: int
    detail: Detail

    @property
    def part(self) -> Part:
        return self.model

    @property
    def path(self) -> str:
        return f"{self.model.path_signature} {self.detail}"

    @classmethod
    def run_path(cls, path: Sequence[Any], *inputs: Any) -> list[Result]:
        (fold,), first = inputs, path[0]
        train, present = with_dense_labels(fold.train)
        models = [predict.model for predict in path]
        learn = first.model.learn_for_tuning if first.detail == "tuning" else first.model.learn
        state, results = learn(models, train, fold.seed), []
        answers = first.model.predict(models, state, fold.test.values)
        for model, answer in zip(models, answers, strict=True):
            if not np.isfinite(answer).all():
                raise ValueError("the model gave probabilities that are not numbers.")
            results.append({"probabilities": over_all_classes(answer, present, first.n_classes)})
            if first.detail == "curves":
                results[-1]["curves"] = model.curves(state, train, fold.seed)
        return results


@dataclass
class Tune(Operation):
    """Pick the best candidate and refit it.

    The inputs are the outer fold, then for each candidate its result on each inner split.
    """

    own_task = True
    candidates: Sequence[Model]
    inner_truths: Sequence[np.ndarray]
    criterion: Criterion

    @property
    def part(self) -> Part:
        return self.candidates[0]

    def run(self, *inputs: Any) -> Result:
        fold, inner, score = inputs[0], iter(inputs[1:]), self.criterion.score
        scores = [
            [score(truth, next(inner)["probabilities"]) for truth in self.inner_truths]
            for _ in self.candidates
        ]
        best = self.candidates[self.criterion.best(scores)]
        (result,) = Predict.run_path(
            [Predict(best, self.criterion.n_classes, "probabilities")], fold
        )
        return result | _chosen(best, self.candidates)


@dataclass
class Blend(Operation):
    """Weigh and calibrate an ensemble's members, and pick the best ensemble if there are several.

    For each member of each candidate, the inputs are its outer result and then its inner ones.
    """

    candidates: Sequence[Ensemble]
    inner_truths: Sequence[np.ndarray]
    criterion: Criterion

    @property
    def stage(self) -> str:
        return Ensemble.name

    def run(self, *inputs: Any) -> Result:
        given, n_inner = iter(inputs), len(self.inner_truths)
        truth = np.concatenate([np.empty(0, int), *self.inner_truths])
        results, scores = [], []
        for ensemble in self.candidates:
            by_member = [list(islice(given, 1 + n_inner)) for _ in ensemble.models]
            outer, *inner = zip(*by_member, strict=True)
            by_split = [np.array([member["probabilities"] for member in split]) for split in inner]
            blend = ensemble.blend([*np.concatenate(by_split, axis=1)] if inner else [], truth)
            combine = partial(ensemble.combine, blend)
            splits = zip(self.inner_truths, by_split, strict=True)
            scores.append([self.criterion.score(truth, combine([*p])) for truth, p in splits])
            names = ensemble.member_names
            curves = [member["curves"] for member in outer]
            results.append(
                {
                    "blend": blend,
                    "probabilities": combine([member["probabilities"] for member in outer]),
                    "weights": dict(zip(names, blend["weights"], strict=True)),
                    "curves": dict(zip(names, curves, strict=True)),
                }
            )
        if len(results) == 1:
            return results[0]
        best = self.criterion.best(scores)
        return results[best] | _chosen(self.candidates[best], self.candidates)


def _chosen(best: Model, candidates: Sequence[Model]) -> Result:
    settings = [candidate.settings() for candidate in candidates]
    varied = {k: v for k, v in best.settings().items() if any(s[k] != v for s in settings)}
    return {"chosen": json.dumps(varied, default=repr), "choice": candidates.index(best)}
