"""Values straight from a store, for workers: without xarray's start-up or a second check."""

from pathlib import Path

import numpy as np
import zarr


def read_values(store: Path, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    matrix = zarr.open_array(store / "matrix", mode="r")
    return np.asarray(matrix.oindex[rows, :]).take(columns, axis=1)
