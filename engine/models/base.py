"""The contract of a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from ..data import Data
from ..parts import Part

ClassWeight = Literal["balanced"] | None
# From rows of values to one (rows, classes) array of probabilities for each model of a path.
Predictor = Callable[[np.ndarray], list[np.ndarray]]


@dataclass(eq=False)
class Model(Part):
    # Whether probabilities cost extra fits, which tuning by predicted class alone can skip.
    calibrates: ClassVar[bool] = False

    @classmethod
    def fit(cls, path: Sequence[Any], data: Data, seed: int) -> Predictor:
        """Fit once for models that differ only in `path_parameters`.

        The labels are 0..K-1 without gaps. Each answer must equal that of the model fitted alone.
        """
        raise NotImplementedError

    @classmethod
    def fit_uncalibrated(cls, path: Sequence[Any], data: Data, seed: int) -> Predictor:
        """Like `fit`, but only the most probable class need be right."""
        return cls.fit(path, data, seed)


def class_weights(labels: np.ndarray, class_weight: ClassWeight) -> np.ndarray:
    sizes = np.bincount(labels)
    return len(labels) / (len(sizes) * sizes) if class_weight else np.ones(len(sizes))
