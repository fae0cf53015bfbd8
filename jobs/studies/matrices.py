"""The sweep's matrices, read on the client a block at a time, before any store is written."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import xarray as xr

from ...engine.data import Data
from ...engine.facts import Facts, gather_facts
from ...engine.sources import Selection, Source
from ...storage.blocks import block_slices
from ...storage.locations import Location


class Matrices(dict[Location, xr.Dataset]):
    """By the store that workers will read."""

    def blocks(self, stored: Selection, samples: np.ndarray) -> Iterator[tuple[np.ndarray, Data]]:
        in_store_order = samples[stored.take(samples).store_order()]
        width = max(self[source.store].sizes["feature"] for source in stored.sources)
        for part in block_slices(len(samples), width):
            block = in_store_order[part]
            yield block, Data(stored.take(block).read(self._read), stored.features)

    def facts(
        self, stored: Selection, ids: np.ndarray, annotations: dict[str, np.ndarray]
    ) -> Facts:
        blocks = self.blocks(stored, np.arange(len(ids)))
        facts = gather_facts(((ids[rows], b.values) for rows, b in blocks), stored.features)
        scales, batches = (frozenset(annotations[role]) - {""} for role in ("scale", "batch"))
        return replace(facts, scales=scales, batches=batches)

    def _read(self, source: Source, rows: np.ndarray) -> np.ndarray:
        values = self[source.store]["matrix"].variable[rows].compute(scheduler="synchronous").values
        return values.take(source.columns, axis=1)
