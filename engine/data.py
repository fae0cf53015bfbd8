"""What a step or a model sees: values, with the names and annotations that go with them."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np

from ..storage.blocks import block_slices

T = TypeVar("T")


class Samples:
    """Rows that may be too many to hold. `Data` is in memory, and `Streamed` is not."""

    features: np.ndarray
    # By role, such as "label" (class numbers), "group" or "batch". Test rows carry no label.
    annotations: dict[str, np.ndarray]
    # What earlier steps found out about each feature, such as its "rank".
    scores: dict[str, np.ndarray]

    def __len__(self) -> int:
        raise NotImplementedError

    def reduce(self, summarise: "Callable[[Data], T]", combine: Callable[[T, T], T]) -> T:
        """Summarise each block of rows, and combine the summaries in order."""
        raise NotImplementedError

    def map(self, transform: "Callable[[Data], Data]") -> "Samples":
        """Transform each block of rows."""
        raise NotImplementedError

    def whole(self) -> "Data":
        raise NotImplementedError

    def annotated(self, annotations: dict[str, np.ndarray]) -> Self:
        return replace(self, annotations=self.annotations | annotations)  # pyright: ignore

    @property
    def labels(self) -> np.ndarray:
        if "label" not in self.annotations:
            raise ValueError("This step learns from labels. Pass y to fit.")
        return self.annotations["label"]

    @property
    def groups(self) -> np.ndarray:
        return self.annotations.get("group", np.arange(len(self)))


@dataclass
class Data(Samples):
    values: np.ndarray  # samples x features
    features: np.ndarray
    annotations: dict[str, np.ndarray] = field(default_factory=dict)
    scores: dict[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.values)

    def reduce(self, summarise: "Callable[[Data], T]", combine: Callable[[T, T], T]) -> T:
        blocks = (self.take_rows(rows) for rows in block_slices(*self.values.shape))
        return functools.reduce(combine, map(summarise, blocks))

    def map(self, transform: "Callable[[Data], Data]") -> "Data":
        return transform(self)

    def whole(self) -> "Data":
        return self

    def with_values(self, values: np.ndarray) -> Self:
        return replace(self, values=values)

    def with_scores(self, **scores: np.ndarray) -> Self:
        return replace(self, scores=self.scores | scores)

    def take_rows(self, rows: np.ndarray | slice) -> Self:
        annotations = {role: column[rows] for role, column in self.annotations.items()}
        return replace(self, values=self.values[rows], annotations=annotations)

    def take_columns(self, columns: np.ndarray) -> Self:
        values, features = self.values.take(columns, axis=1), self.features[columns]
        scores = {name: score[columns] for name, score in self.scores.items()}
        return replace(self, values=values, features=features, scores=scores)

    def __sizeof__(self) -> int:
        return self.values.nbytes


@dataclass(frozen=True)
class Fold:
    """Both sides of a split, at the same point of a pipeline."""

    train: Samples
    test: Samples
    seed: int
    # For each step so far, its name and what it counted, such as the features that it left.
    history: tuple[tuple[str, dict[str, int]], ...] = ()
    findings: dict[str, Any] = field(default_factory=dict)  # to be saved with the features

    def __sizeof__(self) -> int:
        return self.train.__sizeof__() + self.test.__sizeof__()
