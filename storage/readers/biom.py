"""BIOM tables in JSON or HDF5, by the biom-format library."""

from pathlib import Path
from typing import Any

from ..names import cleaned
from .arrays import spooled
from .grid import Grid, Table


def is_json(text: str) -> bool:
    return text.lstrip().startswith("{")


def read_matrix(path: Path, shown: Path | None = None) -> Grid:
    from biom import load_table

    table: Any = load_table(str(path))
    values = spooled(shown or path, table.matrix_data.tocsr())
    return Grid(values, _about(table, "observation"), _about(table, "sample"), "columns")


def _about(table: Any, axis: str) -> Table:
    about: Table = {"id": [str(name) for name in table.ids(axis)]}
    entries = [entry or {} for entry in table.metadata(axis=axis) or ()]
    for key in dict.fromkeys(key for entry in entries for key in entry if key != "id"):
        values = (entry.get(key) for entry in entries)
        about[key] = cleaned(
            "; ".join(map(str, v)) if isinstance(v, list | tuple) else v for v in values
        )
    return about
