"""A multilayer perceptron, from scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import BeforeValidator, Field
from scipy.special import softmax
from sklearn.neural_network import MLPClassifier

from ..data import Data
from ..parts import Count, NonNegative, Positive, State, listed
from .base import Curves, Model


@dataclass(eq=False)
class MLP(Model):
    name = "mlp"
    cost = 3
    list_parameters = ("hidden_layer_sizes",)

    hidden_layer_sizes: Annotated[
        tuple[Count, ...], BeforeValidator(listed), Field(min_length=1)
    ] = (100,)
    alpha: NonNegative = 1e-4
    learning_rate_init: Positive = 1e-3
    max_iter: Count = 500

    @classmethod
    def learn(cls, path: Sequence[Self], data: Data, seed: int) -> State:
        (model,) = path
        network = MLPClassifier(**model.parameters(), random_state=seed)
        losses = [float(loss) for loss in network.fit(data.values, data.labels).loss_curve_]
        return {"weights": network.coefs_, "biases": network.intercepts_, "losses": losses}

    @classmethod
    def predict(cls, path: Sequence[Self], state: State, values: np.ndarray) -> list[np.ndarray]:
        *hidden, (weights, biases) = zip(state["weights"], state["biases"], strict=True)
        for layer, offsets in hidden:
            values = np.maximum(values @ layer + offsets, 0)
        logits = (values @ weights + biases).astype(float)
        return [softmax(np.pad(logits, [(0, 0), (int(len(biases) == 1), 0)]), axis=1)]

    def curves(self, state: State, data: Data, seed: int) -> Curves:
        return {"training log loss by epoch": list(enumerate(state["losses"], start=1))}
