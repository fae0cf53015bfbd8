"""Matrices too large to hold: each pass reads blocks from the store, on all the workers."""

import functools
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, TypeVar
from uuid import uuid4

import numpy as np
from distributed import get_worker, worker_client

from ..storage.blocks import block_slices
from .data import Data, Samples
from .sources import Selection

T = TypeVar("T")

MAX_HELD = 2**24  # values; by shape alone, so that no machine changes a result
BLOCKS_PER_TASK = 16


def is_streamed(n_samples: int, n_features: int) -> bool:
    return n_samples * n_features > MAX_HELD


@dataclass
class Streamed(Samples):
    """Stored rows, and the transforms to apply to each block as it is read."""

    stored: Selection
    features: np.ndarray
    annotations: dict[str, np.ndarray]
    scores: dict[str, np.ndarray] = field(default_factory=dict)
    transforms: tuple[Callable[[Data], Data], ...] = ()

    def __len__(self) -> int:
        return len(self.stored.rows)

    def reduce(self, summarise: Callable[[Data], T], combine: Callable[[T, T], T]) -> T:
        def over_blocks(blocks: Sequence[np.ndarray]) -> T:
            return functools.reduce(combine, (summarise(self._read(rows)) for rows in blocks))

        blocks = self._blocks()
        batches = [blocks[i : i + BLOCKS_PER_TASK] for i in range(0, len(blocks), BLOCKS_PER_TASK)]
        return functools.reduce(combine, _on_all_workers(over_blocks, batches))

    def map(self, transform: Callable[[Data], Data]) -> "Streamed":
        mapped = replace(self, transforms=(*self.transforms, transform))
        first = mapped._read(np.arange(1))
        return replace(mapped, features=first.features, scores=first.scores)

    def whole(self) -> Data:
        blocks = self._blocks()
        if is_streamed(len(self), len(self.features)):
            # Here, without giving up the worker's thread: it has room for only one such matrix.
            pieces = (self._read(rows).values for rows in blocks)
        else:
            pieces = iter(self.reduce(lambda block: [block.values], operator.add))
        first = next(pieces)
        values = np.empty((len(self), len(self.features)), first.dtype)
        for rows, piece in zip(blocks, chain([first], pieces), strict=True):
            values[rows] = piece
        return Data(values, self.features, self.annotations, self.scores)

    def _blocks(self) -> list[np.ndarray]:
        in_store_order = self.stored.store_order()
        return [in_store_order[at] for at in block_slices(len(self), len(self.stored.features))]

    def _read(self, rows: np.ndarray) -> Data:
        annotations = {role: column[rows] for role, column in self.annotations.items()}
        block = Data(self.stored.take(rows).read(), self.stored.features, annotations)
        return functools.reduce(lambda data, transform: transform(data), self.transforms, block)


def _on_all_workers(function: Callable[[Any], T], batches: Sequence[Any]) -> Iterator[T]:
    """Run `function` on each batch as a Dask task, and yield the results in order."""
    stage = str(get_worker().get_current_task()).partition("-")[0]
    with worker_client() as client:  # frees this worker's thread while it waits
        # The function holds the steps' states. As a task of its own it travels once.
        shared = client.submit(lambda: function, key=f"{stage}_state-{uuid4().hex}", priority=1)
        futures = [
            client.submit(
                operator.call, shared, batch, key=f"{stage}_blocks-{uuid4().hex}", priority=1
            )
            for batch in batches
        ]
        while futures:
            yield futures.pop(0).result()
