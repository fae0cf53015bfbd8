"""One trained model, with its tuning decided: what `explain` questions and `fit` saves."""

from dataclasses import dataclass

import numpy as np

from .data import Data
from .models import Ensemble, Model
from .parts import State


def with_dense_labels(train: Data) -> tuple[Data, np.ndarray]:
    """A training set may lack a class. Models see the others, numbered without gaps."""
    present, labels = np.unique(train.labels, return_inverse=True)
    return train.annotated({"label": labels}), present


def over_all_classes(answer: np.ndarray, present: np.ndarray, n_classes: int) -> np.ndarray:
    widened = np.zeros((*answer.shape[:-1], n_classes))
    widened[..., present] = answer
    return widened


@dataclass(frozen=True)
class Classifier:
    model: Model
    states: list[State]  # one, or one for each member of an ensemble
    blend: State
    present: np.ndarray
    n_classes: int

    @classmethod
    def train(
        cls, model: Model, blend: State, data: Data, seed: int, n_classes: int
    ) -> "Classifier":
        train, present = with_dense_labels(data)
        states = [member.learn([member], train, seed) for member in _members(model)]
        return cls(model, states, blend, present, n_classes)

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        answers = [
            over_all_classes(
                member.predict([member], state, values)[0], self.present, self.n_classes
            )
            for member, state in zip(_members(self.model), self.states, strict=True)
        ]
        return Ensemble.combine(self.blend, answers) if self.blend else answers[0]

    @property
    def alone(self) -> Model | None:
        """The one model that gives the probabilities, if nothing is blended or calibrated."""
        members = _members(self.model)
        return members[0] if len(members) == 1 and not self.blend.get("isotonic") else None


def _members(model: Model) -> list[Model]:
    return model.models if isinstance(model, Ensemble) else [model]
