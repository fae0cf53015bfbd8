"""From a matrix file and sample tables to a dataset."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import dask.array
import numpy as np
import xarray as xr

from .blocks import block_slices
from .dataset import annotations_of, make_dataset, names_of, open_dataset
from .errors import InputError, examples, unknown, within
from .features import resolve_features
from .joining import id_columns, join_tables, require_unique
from .locations import Location
from .orientation import REMEDY, by_features, by_headings, by_matching, matched_ids
from .readers import Axis, Grid, Table, read_matrix, read_table
from .taxa import Rank

TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.I)


@dataclass(frozen=True)
class ImportOptions:
    samples_in: Axis | None = None
    id_column: str | None = None
    feature_map: Path | None = None
    rank: Rank | None = None
    label: str | None = None  # where it is in the file shows the orientation
    features: frozenset[str] = frozenset()  # as does where these are


def load_dataset(
    matrix: Location, samples: Sequence[Path] = (), options: ImportOptions | None = None
) -> tuple[xr.Dataset, list[str]]:
    """Read a store or a matrix file, and join the sample tables. Also say what was understood."""
    options, notes = options or ImportOptions(), []
    tables = {path: read_table(path) for path in samples}
    if isinstance(matrix, str) or matrix.is_dir():
        dataset = open_dataset(matrix)
        if not (tables or options.feature_map or options.rank):
            return dataset, notes
        values, ids = dataset["matrix"].data, names_of(dataset, "sample").tolist()
        own = {name: column.tolist() for name, column in annotations_of(dataset).items()}
        features = {"id": names_of(dataset, "feature").tolist()}
    else:
        values, ids, own, features = _oriented(read_matrix(matrix), matrix, tables, options, notes)
    annotations = join_tables(ids, own, tables, matrix, options.id_column, notes)
    with within(str(matrix)):
        values, names = resolve_features(values, features, options.feature_map, options.rank, notes)
    return make_dataset(values, ids, names, annotations), notes


def _oriented(
    grid: Grid, path: Path, tables: dict[Path, Table], options: ImportOptions, notes: list[str]
) -> tuple[Any, list[str], Table, Table]:
    """Give the values as samples x features, the ids, and what is known of samples and features."""
    notes += grid.notes
    if not grid.values.length * grid.values.width:
        raise InputError(f"{path} holds no data.")
    every_column = [name for about in (grid.rows, grid.columns, *tables.values()) for name in about]
    if options.id_column and options.id_column.casefold() not in map(str.casefold, every_column):
        raise InputError(unknown("id column", options.id_column, every_column))
    axis, id_name, assumed = options.samples_in or grid.samples_in, None, ""
    if not axis and (found := by_matching(grid, path, tables, options.id_column)):
        axis, id_name = found
    if not axis and not (axis := by_features(grid, options.features)):
        axis = by_headings(grid, options.label)
        assumed = f" With no ids to match, this is assumed; {REMEDY}"
    notes.append(f"{path.name}: samples are in {axis}.{assumed}")
    samples, features = (grid.rows, grid.columns) if axis == "rows" else (grid.columns, grid.rows)
    if options.id_column and id_columns(samples, options.id_column) is not samples:
        id_name = next(iter(id_columns(samples, options.id_column)))
    id_name = id_name or matched_ids(samples, list(tables.values()), options.id_column)[1]
    samples, features = _without_total(samples, notes), _without_total(features, notes)
    ids = samples.pop(id_name)
    if "" in ids:
        raise InputError(f"{path}: sample {ids.index('') + 1} has no id. Give it one.")
    require_unique(ids, path)
    if samples and not grid.samples_in:
        notes.append(f"These describe the samples, and are not features: {examples(samples, 8)}.")
    features = id_columns(features, options.id_column) | features
    _check_set_aside(path, list(features)[1:], tables, notes)
    width = len(next(iter(features.values())))
    return _lazy(grid, axis, len(ids), width), ids, samples, features


def _without_total(about: Table, notes: list[str]) -> Table:
    """Drop the sums that a spreadsheet user adds below or beside the values."""
    names = next(iter(about.values()))
    if len(names) > 1 and TOTAL.fullmatch(names[-1]):
        notes.append(f"Left out {names[-1]!r}, the last row or column, as a total.")
        return {name: column[:-1] for name, column in about.items()}
    return dict(about)


def _check_set_aside(
    path: Path, names: list[str], tables: dict[Path, Table], notes: list[str]
) -> None:
    ids = {value for table in tables.values() for value in next(iter(table.values()))}
    if samples := [name for name in names if name in ids]:
        raise InputError(
            f"{path}: the sample {examples(samples)} holds text where numbers should be."
        )
    if names:
        notes.append(f"These describe the features, and are not samples: {examples(names, 8)}.")


def _lazy(grid: Grid, axis: Axis, n_samples: int, n_features: int) -> Any:
    read = grid.values.rows if axis == "rows" else grid.values.columns
    blocks, name = block_slices(n_samples, n_features), f"read-{uuid4().hex}"

    def block(start: int, stop: int) -> np.ndarray:
        return read(start, stop)[:, :n_features]

    graph = {(name, i, 0): (block, rows.start, rows.stop) for i, rows in enumerate(blocks)}
    chunks = (tuple(rows.stop - rows.start for rows in blocks), (n_features,))
    return dask.array.Array(graph, name, chunks, grid.values.dtype)  # pyright: ignore
