"""Values straight from a store, for workers: without xarray's start-up or a second check."""

import json
from functools import lru_cache
from pathlib import Path

import numpy as np
import zarr

from .locations import Location

MAX_CACHED = 2**24  # values


def read_values(
    store: Location, fingerprint: str, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    matrix = _matrix(store, fingerprint)
    if isinstance(matrix, np.ndarray):
        return np.stack([matrix[row].take(columns) for row in rows])
    return np.asarray(matrix.oindex[rows, :]).take(columns, axis=1)


@lru_cache(1)
def _matrix(store: Location, fingerprint: str) -> "zarr.Array | np.ndarray":
    """Every split reads nearly all of a small matrix, so it is decompressed once."""
    matrix = zarr.open_array(store, path="matrix", mode="r")
    return np.asarray(matrix[:]) if matrix.size <= MAX_CACHED else matrix


def holds(store: Path, fingerprint: str) -> bool:
    try:
        return (
            json.loads((store / "zarr.json").read_bytes())["attributes"]["fingerprint"]
            == fingerprint
        )
    except (OSError, ValueError, KeyError):
        return False
