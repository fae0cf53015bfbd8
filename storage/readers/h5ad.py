"""AnnData's .h5ad files: X, dense or sparse, with obs and var."""

from pathlib import Path
from typing import Any

from ..errors import InputError
from ..names import cleaned, numbered
from .arrays import spooled
from .grid import Grid, Table


def read_matrix(path: Path) -> Grid:
    import h5py
    from anndata.io import read_elem, sparse_dataset

    with h5py.File(path) as file:
        if "X" not in file:
            raise InputError(f"{path} has no X. Put the layer to use there.")
        stored: Any = file["X"]
        array = sparse_dataset(stored) if isinstance(stored, h5py.Group) else stored
        samples, features = (_about(read_elem(file[name])) for name in ("obs", "var"))  # pyright: ignore
        if getattr(array, "format", "") == "csc":
            return Grid(spooled(path, array, by_columns=True), features, samples, "columns")
        return Grid(spooled(path, array), samples, features, "rows")


def _about(frame: Any) -> Table:
    columns = [[str(name) for name in frame.index], *(cleaned(frame[c]) for c in frame.columns)]
    return dict(zip(numbered(["id", *map(str, frame.columns)]), columns, strict=True))
