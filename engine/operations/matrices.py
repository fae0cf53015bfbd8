"""Load a split, and take it through the steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...storage.results import Result
from ..data import Data, Fold
from ..parts import Part, State
from ..sources import Selection
from ..splits import Split
from ..steps.base import Step
from ..streaming import Streamed, is_streamed
from .base import Operation, Unsaved

Annotations = dict[str, np.ndarray]


@dataclass
class Load(Unsaved):
    """The one place where rows get labels, and only training rows do."""

    stored: Selection
    labels: np.ndarray
    groups: np.ndarray
    split: Split

    def run(self, *inputs: Any) -> Fold:
        features, sides = self.stored.features, (self.split.train, self.split.test)
        if is_streamed(sum(map(len, sides)), len(features)):
            train, test = (Streamed(self.stored.take(rows), features, {}) for rows in sides)
        else:
            both = self.stored.take(np.concatenate(sides)).read()
            train, test = (Data(values, features) for values in np.split(both, [len(sides[0])]))
        known = {"label": self.labels[sides[0]], "group": self.groups[sides[0]]}
        return Fold(train.annotated(known), test, self.split.seed)


@dataclass
class Annotate(Unsaved):
    train: Annotations
    test: Annotations

    def run(self, *inputs: Any) -> Fold:
        (fold,) = inputs
        train, test = fold.train.annotated(self.train), fold.test.annotated(self.test)
        return replace(fold, train=train, test=test)


class Gather(Unsaved):
    """Bring a streamed matrix into memory, for a step or model that needs it whole."""

    def run(self, *inputs: Any) -> Fold:
        (fold,) = inputs
        return replace(fold, train=fold.train.whole(), test=fold.test.whole())


@dataclass
class Learn(Operation):
    step: Step
    streamed: bool  # then no pass is cheap, and each is worth saving at once

    @property
    def part(self) -> Part:
        return self.step

    @property
    def cheap(self) -> bool:
        return self.step.cheap and not self.streamed

    @property
    def saved(self) -> bool:
        return self.step.saves_state

    @property
    def path(self) -> str:
        return self.step.path_signature

    @classmethod
    def run_path(cls, path: Sequence[Any], *inputs: Any) -> list[State]:
        """After the fold may come parameters that the inner splits chose."""
        fold, chosen = inputs[0], inputs[1]["parameters"] if inputs[1:] else {}
        steps = [replace(learn.step, **chosen) for learn in path]
        return steps[0].learn_path(steps, fold.train, fold.seed)


@dataclass
class Apply(Unsaved):
    step: Step

    @property
    def stage(self) -> str:
        return self.step.stage

    def run(self, *inputs: Any) -> Fold:
        fold, learned = inputs
        state = self.step.adapt(learned, fold.test)
        transform = partial(self.step.apply, state)
        train = fold.train if self.step.test_only else fold.train.map(transform)
        test = fold.test.map(transform)
        if not len(train.features):
            raise ValueError("no feature is left. Loosen this step.")
        if not is_streamed(len(train) + len(test), len(train.features)):
            train, test = train.whole(), test.whole()
        counts = {"features left": len(train.features)} | state.get("counts", {})
        findings = fold.findings
        if "scores" in state:
            scored = {"features": fold.train.features.tolist(), "scores": state["scores"]}
            findings = findings | {f"{self.stage}_{name}": found for name, found in scored.items()}
        return Fold(train, test, fold.seed, (*fold.history, (self.stage, counts)), findings)


class Describe(Operation):
    """Record the features that reach the models, and what the steps found on the way."""

    def run(self, *inputs: Any) -> Result:
        (fold,) = inputs
        result = {"features": fold.train.features.tolist(), "history": fold.history}
        ranks = {"rank": fold.train.scores["rank"]} if "rank" in fold.train.scores else {}
        return result | ranks | fold.findings
