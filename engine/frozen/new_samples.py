"""New samples, read and transformed a block at a time."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ...storage.blocks import block_slices
from ..data import Data, Samples

T = TypeVar("T")


@dataclass
class NewSamples(Samples):
    read: Callable[[slice], np.ndarray]
    ids: np.ndarray
    features: np.ndarray  # before the transforms
    annotations: dict[str, np.ndarray]
    transforms: tuple[Callable[[Data], Data], ...] = ()

    def __len__(self) -> int:
        return len(self.ids)

    def blocks(self) -> Iterator[Data]:
        for rows in block_slices(len(self), len(self.features)):
            annotations = {role: column[rows] for role, column in self.annotations.items()}
            block = Data(self.read(rows), self.features, annotations)
            yield functools.reduce(lambda data, transform: transform(data), self.transforms, block)

    def reduce(self, summarise: Callable[[Data], T], combine: Callable[[T, T], T]) -> T:
        return functools.reduce(combine, map(summarise, self.blocks()))

    def map(self, transform: Callable[[Data], Data]) -> "NewSamples":
        return replace(self, transforms=(*self.transforms, transform))
