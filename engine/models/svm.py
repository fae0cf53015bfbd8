"""Support vector machines, by libsvm on a kernel matrix that every `C` and `gamma` shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, Self

import numpy as np
from scipy.special import softmax
from sklearn.svm import SVC

from ..data import Data
from ..distances import squared_distances
from ..facts import Facts
from ..parts import Positive
from ..splits import stratified_parts
from .base import ClassWeight, Curves, Fitted, Model
from .temperature import calibration_splits, fit_sharpness, two_sided


@dataclass(eq=False)
class SVM(Model):
    """`gamma` may be `scale`, 1 / (features x variance), or `auto`, 1 / features.

    A class's margin is its worst against any other class, so one that wins every pair is predicted.
    """

    name = "svm"
    path_parameters = ("C", "gamma")
    calibrates = True

    C: Positive = 1.0
    gamma: Positive | Literal["scale", "auto"] = "scale"
    kernel: Literal["rbf", "linear"] = "rbf"
    class_weight: ClassWeight = None

    def bytes_held(self, facts: Facts) -> float:
        return super().bytes_held(facts) + 3 * 8 * facts.n_samples**2

    @classmethod
    def fit(cls, path: Sequence[Self], data: Data, seed: int) -> Fitted:
        return cls._fit(path, data, seed, calibrate=True)

    @classmethod
    def fit_uncalibrated(cls, path: Sequence[Self], data: Data, seed: int) -> Fitted:
        return cls._fit(path, data, seed, calibrate=False)

    @classmethod
    def _fit(cls, path: Sequence[Self], data: Data, seed: int, calibrate: bool) -> Fitted:
        pairs = path[0]._pairs(data.values, data.values)
        machines: dict[SVM, tuple[SVC, float]] = {}
        gammas = {model: model._gamma(data.values) for model in path}
        for gamma in set(gammas.values()):
            kernel = path[0]._kernel(pairs, gamma)
            for model in (model for model in path if gammas[model] == gamma):
                sharpness = 1.0
                if calibrate:
                    margins = partial(model._held_out_margins, kernel, data.labels)
                    sharpness = fit_sharpness(margins, data, seed)
                machines[model] = model._machine(kernel, data.labels), sharpness

        def predict(values: np.ndarray) -> list[np.ndarray]:
            pairs = path[0]._pairs(values, data.values)
            answers = []
            for model in path:
                machine, sharpness = machines[model]
                margins = _margins(machine, model._kernel(pairs, gammas[model]))
                answers.append(softmax(sharpness * margins, axis=1))
            return answers

        def curves(position: int) -> Curves:
            model = path[position]
            kernel = model._kernel(pairs, gammas[model])
            return {"validation hinge loss by samples": model._hinge_losses(kernel, data, seed)}

        return Fitted(predict, curves)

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

    def _machine(self, kernel: np.ndarray, labels: np.ndarray) -> SVC:
        machine = SVC(
            C=self.C,
            kernel="precomputed",
            class_weight=self.class_weight,
            decision_function_shape="ovo",
        )
        return machine.fit(kernel, labels)

    def _held_out_margins(
        self, kernel: np.ndarray, labels: np.ndarray, train: np.ndarray, test: np.ndarray
    ) -> np.ndarray:
        machine = self._machine(kernel[np.ix_(train, train)], labels[train])
        return _margins(machine, kernel[np.ix_(test, train)])


def _margins(machine: SVC, kernel: np.ndarray) -> np.ndarray:
    decisions, n_classes = machine.decision_function(kernel), len(machine.classes_)
    if n_classes == 2:
        return two_sided(decisions)
    first, second = np.triu_indices(n_classes, k=1)
    duels = np.full((len(kernel), n_classes, n_classes), np.inf)
    duels[:, first, second], duels[:, second, first] = decisions, -decisions
    return duels.min(axis=2)
