"""MICRO-AI's ensemble: a weighted, calibrated average of other models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field
from scipy.optimize import minimize
from sklearn.isotonic import IsotonicRegression

from ...storage.errors import InputError, unknown, within
from ...storage.names import numbered
from ..facts import Facts
from ..parts import State, listed
from .base import Model

# Where the paper's members differ from the same models alone.
MEMBER_DEFAULTS = {"random_forest": {"n_estimators": 500}, "svm": {"gamma": "auto"}}

Member = str | dict[str, dict[str, Any] | None]


@dataclass(eq=False)
class Ensemble(Model):
    """The planner fits the members, so every ensemble with a member in common shares that fit."""

    name = "ensemble"
    list_parameters = ("members",)

    members: Annotated[tuple[Member, ...], BeforeValidator(listed), Field(min_length=1)] = (
        "gbm",
        "random_forest",
        "svm",
    )
    weights: Literal["fitted", "equal"] = "fitted"
    calibrate: bool = True

    def __post_init__(self) -> None:
        with within("members"):
            self.models = [_member(entry) for entry in self.members]

    @cached_property
    def member_names(self) -> list[str]:
        return numbered(model.stage for model in self.models)

    @property
    def learns(self) -> bool:
        """Whether it needs the members' inner out-of-fold probabilities."""
        return self.calibrate or (self.weights == "fitted" and len(self.models) > 1)

    def signature(self, without: tuple[str, ...] = ()) -> str:
        return " ".join([super().signature(without), *(m.signature() for m in self.models)])

    def bytes_held(self, facts: Facts) -> float:
        return max(model.bytes_held(facts) for model in self.models)

    def check(self, facts: Facts) -> Facts:
        for model in self.models:
            model.check(facts)
        return facts

    def blend(self, held_out: Sequence[np.ndarray], truth: np.ndarray) -> State:
        """Learn the weights and the calibration from each member's out-of-fold probabilities."""
        weights = np.full(len(self.models), 1 / len(self.models))
        if self.weights == "fitted" and len(weights) > 1:
            likelihoods = np.array([p[np.arange(len(truth)), truth] for p in held_out])
            weights = _best_weights(likelihoods, weights)
        state = {"weights": weights.tolist()}
        if not self.calibrate:
            return state
        curves = [
            IsotonicRegression().fit(column, truth == label)
            for label, column in enumerate(self.combine(state, held_out).T)
        ]
        points = [[curve.X_thresholds_.tolist(), curve.y_thresholds_.tolist()] for curve in curves]
        return state | {"isotonic": points, "floor": 1 / len(truth)}

    @staticmethod
    def combine(blend: State, members: Sequence[np.ndarray]) -> np.ndarray:
        average = np.einsum("m,mnk->nk", blend["weights"], members)
        if "isotonic" not in blend:
            return average
        # Plain isotonic regression is far too sure at these sizes: clip it, and go only halfway.
        columns = [
            np.interp(p, x, y) for p, (x, y) in zip(average.T, blend["isotonic"], strict=True)
        ]
        clipped = np.clip(np.column_stack(columns), blend["floor"], 1 - blend["floor"])
        return (clipped / clipped.sum(axis=1, keepdims=True) + average) / 2


def _member(entry: Member) -> Model:
    from . import MODELS
    from .user_model import UserModel

    if isinstance(entry, dict) and len(entry) != 1:
        raise InputError(f"{entry} is not a member. Write `name` or `name: {{parameter: value}}`.")
    name, parameters = (entry, None) if isinstance(entry, str) else next(iter(entry.items()))
    if parameters and "class" in parameters:
        return UserModel.build(parameters)
    if name not in (valid := [other for other in MODELS if other != Ensemble.name]):
        raise InputError(unknown("model", name, valid))
    return MODELS[name].build(MEMBER_DEFAULTS.get(name, {}) | (parameters or {}))


def _best_weights(likelihoods: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Minimise the log loss over the simplex by SLSQP. `likelihoods` is (members, samples)."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        mixed = weights @ likelihoods + 1e-9
        return -np.log(mixed).mean(), -(likelihoods / mixed).mean(axis=1)

    sums_to_one = {"type": "eq", "fun": lambda w: w.sum() - 1, "jac": np.ones_like}
    limits: dict[str, Any] = {"bounds": [(0, 1)] * len(start), "constraints": sums_to_one}
    weights = np.maximum(minimize(loss, start, (), "SLSQP", True, tol=1e-10, **limits).x, 0)
    return weights / weights.sum()
