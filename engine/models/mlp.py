"""A multilayer perceptron, from scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import BeforeValidator, Field
from sklearn.neural_network import MLPClassifier

from ..data import Data
from ..parts import Count, NonNegative, Positive, listed
from .base import Fitted, Model


@dataclass(eq=False)
class MLP(Model):
    name = "mlp"
    list_parameters = ("hidden_layer_sizes",)

    hidden_layer_sizes: Annotated[
        tuple[Count, ...], BeforeValidator(listed), Field(min_length=1)
    ] = (100,)
    alpha: NonNegative = 1e-4
    learning_rate_init: Positive = 1e-3
    max_iter: Count = 500

    @classmethod
    def fit(cls, path: Sequence[Self], data: Data, seed: int) -> Fitted:
        (model,) = path
        network = MLPClassifier(**model.parameters(), random_state=seed)
        losses = [float(loss) for loss in network.fit(data.values, data.labels).loss_curve_]
        return Fitted(
            lambda values: [np.asarray(network.predict_proba(values))],
            lambda position: {"training log loss by epoch": list(enumerate(losses, start=1))},
        )
