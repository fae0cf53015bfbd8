"""Values straight from a store, for workers: without xarray's start-up or a second check."""

import json
from pathlib import Path

import numpy as np
import zarr

from .locations import Location


def read_values(store: Location, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    matrix = zarr.open_array(store, path="matrix", mode="r")
    return np.asarray(matrix.oindex[rows, :]).take(columns, axis=1)


def holds(store: Path, fingerprint: str) -> bool:
    try:
        return (
            json.loads((store / "zarr.json").read_bytes())["attributes"]["fingerprint"]
            == fingerprint
        )
    except (OSError, ValueError, KeyError):
        return False
