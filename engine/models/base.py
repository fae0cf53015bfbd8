"""The contract of a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from ..data import Data
from ..parts import Part

ClassWeight = Literal["balanced"] | None
Curves = dict[str, Sequence[tuple[float, float]]]  # points, under a name such as "loss by round"


@dataclass(frozen=True)
class Fitted:
    # From rows of values to one (rows, classes) array of probabilities for each model of the path.
    predict: Callable[[np.ndarray], list[np.ndarray]]
    # From a position in the path to that model's learning curves, on training rows alone.
    curves: Callable[[int], Curves] = lambda position: {}


@dataclass(eq=False)
class Model(Part):
    copies = 3
    # Whether probabilities cost extra fits, which tuning by predicted class alone can skip.
    calibrates: ClassVar[bool] = False

    @classmethod
    def fit(cls, path: Sequence[Any], data: Data, seed: int) -> Fitted:
        """Fit once for models that differ only in `path_parameters`.

        The labels are 0..K-1 without gaps. Each answer must equal that of the model fitted alone.
        """
        raise NotImplementedError

    @classmethod
    def fit_uncalibrated(cls, path: Sequence[Any], data: Data, seed: int) -> Fitted:
        """Like `fit`, but only the most probable class need be right."""
        return cls.fit(path, data, seed)


def class_weights(labels: np.ndarray, class_weight: ClassWeight) -> np.ndarray:
    sizes = np.bincount(labels)
    return len(labels) / (len(sizes) * sizes) if class_weight else np.ones(len(sizes))


def checkpoints(last: int) -> list[int]:
    """Up to 12 stages from 1 to `last`, closer together at the start, where curves are steep."""
    return np.unique(np.geomspace(1, last, 12).round().astype(int)).tolist()
