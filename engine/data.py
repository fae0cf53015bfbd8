"""What a step or a model sees: values, with the names and annotations that go with them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import numpy as np

from ..storage.blocks import block_slices

T = TypeVar("T")


@dataclass(frozen=True)
class Data:
    values: np.ndarray  # samples x features
    features: np.ndarray
    # By role: "label" (class numbers) and "group". Test rows never carry a label.
    annotations: dict[str, np.ndarray] = field(default_factory=dict)
    # What earlier steps found out about each feature, such as its "rank".
    scores: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def labels(self) -> np.ndarray:
        if "label" not in self.annotations:
            raise ValueError("This step learns from labels. Pass y to fit.")
        return self.annotations["label"]

    @property
    def groups(self) -> np.ndarray:
        return self.annotations.get("group", np.arange(len(self.values)))

    def with_values(self, values: np.ndarray) -> Self:
        return replace(self, values=values)

    def take_rows(self, rows: np.ndarray | slice) -> Self:
        annotations = {role: column[rows] for role, column in self.annotations.items()}
        return replace(self, values=self.values[rows], annotations=annotations)

    def take_columns(self, columns: np.ndarray) -> Self:
        values, features = self.values.take(columns, axis=1), self.features[columns]
        scores = {name: score[columns] for name, score in self.scores.items()}
        return replace(self, values=values, features=features, scores=scores)

    def with_scores(self, **scores: np.ndarray) -> Self:
        return replace(self, scores=self.scores | scores)

    def over_rows(self, summarise: "Callable[[Data], T]") -> list[T]:
        """Summarise each block of rows, in order."""
        return [summarise(self.take_rows(rows)) for rows in block_slices(*self.values.shape)]

    def __sizeof__(self) -> int:
        return self.values.nbytes


@dataclass(frozen=True)
class Fold:
    """Both sides of a split, at the same point of a pipeline."""

    train: Data
    test: Data
    seed: int
    history: tuple[tuple[str, int], ...] = ()  # each step so far, and the features that it left

    def __sizeof__(self) -> int:
        return self.train.__sizeof__() + self.test.__sizeof__()
