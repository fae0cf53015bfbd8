"""Where a study's values are stored."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from ..storage.locations import Location
from ..storage.store_values import read_values
from .keys import digest
from .scheduling.delivery import reachable


@dataclass(frozen=True, eq=False)
class Source:
    store: Location
    fingerprint: str
    columns: np.ndarray  # of the store, one for each of the study's features

    @cached_property
    def key(self) -> str:
        return digest(self.fingerprint, self.columns)

    def read(self, rows: np.ndarray) -> np.ndarray:
        store = (
            reachable(self.store, self.fingerprint) if isinstance(self.store, Path) else self.store
        )
        return read_values(store, self.fingerprint, rows, self.columns)


@dataclass(frozen=True, eq=False)
class Selection:
    """Rows from one or more stores, with the same features in each, named as in the first."""

    sources: tuple[Source, ...]
    features: np.ndarray
    source_of: np.ndarray  # for each sample, a position in `sources`
    rows: np.ndarray  # and its row there

    def take(self, samples: np.ndarray) -> Self:
        return replace(self, source_of=self.source_of[samples], rows=self.rows[samples])

    def store_order(self) -> np.ndarray:
        """The order of samples that reads each chunk once."""
        return np.lexsort((self.rows, self.source_of))

    def key(self) -> str:
        used = np.bincount(self.source_of) > 0
        keys = [source.key for source, is_used in zip(self.sources, used, strict=False) if is_used]
        return digest(self.sources[0].key, keys, used.cumsum()[self.source_of], self.rows)

    def read(self, reader: Callable[[Source, np.ndarray], np.ndarray] = Source.read) -> np.ndarray:
        used = np.unique(self.source_of)
        pieces = [reader(self.sources[i], self.rows[self.source_of == i]) for i in used]
        if len(pieces) == 1:
            return pieces[0]
        return np.concatenate(pieces)[np.argsort(np.argsort(self.source_of, kind="stable"))]
