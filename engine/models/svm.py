"""Support vector machines, by libsvm on a kernel matrix that every `C` and `gamma` shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Literal, Self

import numpy as np
from scipy.special import softmax
from sklearn.svm import SVC

from ..data import Data
from ..facts import Facts
from ..numerics.distances import squared_distances
from ..numerics.support_vectors import dual_form
from ..parts import Positive, State
from ..splits import stratified_parts
from .base import Additive, ClassWeight, Curves, Model
from .temperature import calibration_splits, fit_sharpness


@dataclass(eq=False)
class SVM(Model):
    """`gamma` may be `scale`, 1 / (features x variance), or `auto`, 1 / features.

    A class's margin is its worst against any other class, so one that wins every pair is predicted.
    """

    name = "svm"
    path_parameters = ("C", "gamma")

    C: Positive = 1.0
    gamma: Positive | Literal["scale", "auto"] = "scale"
    kernel: Literal["rbf", "linear"] = "rbf"
    class_weight: ClassWeight = None

    def bytes_held(self, facts: Facts) -> float:
        return super().bytes_held(facts) + 3 * 8 * facts.n_samples**2

    @classmethod
    def learn(cls, path: Sequence[Self], data: Data, seed: int) -> State:
        return cls._learn(path, data, seed, calibrate=True)

    def has_shortcut(self, classes_only: bool) -> bool:
        return classes_only  # probabilities take five more fits

    @classmethod
    def learn_for_tuning(cls, path: Sequence[Self], data: Data, seed: int) -> State:
        return cls._learn(path, data, seed, calibrate=False)

    @classmethod
    def _learn(cls, path: Sequence[Self], data: Data, seed: int, calibrate: bool) -> State:
        pairs = path[0]._pairs(data.values, data.values)
        gammas, machines = {model: model._gamma(data.values) for model in path}, {}
        for gamma in set(gammas.values()):
            kernel = path[0]._kernel(pairs, gamma)
            for model in (model for model in path if gammas[model] == gamma):
                margins = partial(model._held_out_margins, kernel, data.labels)
                sharpness = fit_sharpness(margins, data, seed) if calibrate else 1.0
                machines[model] = model._machine(kernel, data.labels)
                machines[model] |= {"gamma": gamma, "sharpness": sharpness}
        return {"values": data.values, "machines": [machines[model] for model in path]}

    @classmethod
    def predict(cls, path: Sequence[Self], state: State, values: np.ndarray) -> list[np.ndarray]:
        pairs = path[0]._pairs(values, state["values"])
        kernel = lru_cache(1)(partial(path[0]._kernel, pairs))
        return [
            softmax(machine["sharpness"] * _margins(machine, kernel(machine["gamma"])), axis=1)
            for machine in state["machines"]
        ]

    def curves(self, state: State, data: Data, seed: int) -> Curves:
        kernel = self._kernel(self._pairs(data.values, data.values), self._gamma(data.values))
        return {"validation hinge loss by samples": self._hinge_losses(kernel, data, seed)}

    def additive(self, state: State) -> Additive | None:
        (machine,) = state["machines"]
        if self.kernel != "linear" or machine["n_classes"] > 2:
            return None
        signs = machine["sharpness"] * np.array([1, -1])
        return Additive(state["values"].T @ machine["weights"] * signs, machine["offsets"] * signs)

    def _hinge_losses(self, kernel: np.ndarray, data: Data, seed: int) -> list[tuple[float, float]]:
        """libsvm has no rounds, so learn from growing shares of one calibration split."""
        points = []
        for train, test in calibration_splits(data, seed)[:1]:
            part = stratified_parts(data.labels[train], data.groups[train], [0.25] * 4, seed)
            for rows in (train[part <= last] for last in range(4)):
                if set(data.labels[rows]) == set(data.labels):
                    margins = self._held_out_margins(kernel, data.labels, rows, test)
                    hinge = np.maximum(1 - margins[np.arange(len(test)), data.labels[test]], 0)
                    points.append((len(rows), float(hinge.mean())))
        return points

    def _pairs(self, rows: np.ndarray, training: np.ndarray) -> np.ndarray:
        if self.kernel == "rbf":
            return squared_distances(rows, training)
        return rows.astype(float) @ training.T

    def _kernel(self, pairs: np.ndarray, gamma: float) -> np.ndarray:
        return np.exp(-gamma * pairs) if self.kernel == "rbf" else pairs

    def _gamma(self, values: np.ndarray) -> float:
        if not isinstance(self.gamma, str):
            return self.gamma
        variance = float(values.var()) if self.gamma == "scale" else 1
        return 1 / (values.shape[1] * (variance or 1))

    def _machine(self, kernel: np.ndarray, labels: np.ndarray) -> State:
        machine = SVC(C=self.C, kernel="precomputed", class_weight=self.class_weight)
        weights, offsets = dual_form(machine.fit(kernel, labels), len(labels))
        return {"weights": weights, "offsets": offsets, "n_classes": int(labels.max()) + 1}

    def _held_out_margins(
        self, kernel: np.ndarray, labels: np.ndarray, train: np.ndarray, test: np.ndarray
    ) -> np.ndarray:
        machine = self._machine(kernel[np.ix_(train, train)], labels[train])
        return _margins(machine, kernel[np.ix_(test, train)])


def _margins(machine: State, kernel: np.ndarray) -> np.ndarray:
    decisions, n_classes = kernel @ machine["weights"] + machine["offsets"], machine["n_classes"]
    first, second = np.triu_indices(n_classes, k=1)
    duels = np.full((len(kernel), n_classes, n_classes), np.inf)
    duels[:, first, second], duels[:, second, first] = decisions, -decisions
    return duels.min(axis=2)
