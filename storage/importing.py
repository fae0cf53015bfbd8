"""From a matrix file and a sample table to a dataset, joined by sample id."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import xarray as xr

from .dataset import Annotations, annotations_of, make_dataset, names_of, open_dataset
from .errors import InputError, count, examples
from .readers import Grid, read_matrix, read_table
from .readers.grid import numbered

Axis = Literal["rows", "columns"]
TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.I)


def load_dataset(
    matrix: Path, samples: Sequence[Path] = (), samples_in: Axis | None = None
) -> tuple[xr.Dataset, list[str]]:
    """Read a store or a matrix file, and join the sample tables. Also say what was understood."""
    tables = {path: read_table(path) for path in samples}
    notes: list[str] = []
    if matrix.is_dir():
        dataset = open_dataset(matrix)
        if not tables:
            return dataset, notes
        ids, features = names_of(dataset, "sample"), names_of(dataset, "feature")
        values, annotations = dataset["matrix"].data, annotations_of(dataset)
    else:
        grid = _without_totals(read_matrix(matrix), notes)
        axis = samples_in or _find_samples(grid, matrix, tables, notes)
        values, ids, features = (
            (grid.values, grid.rows, grid.columns)
            if axis == "rows"
            else (grid.values.T, grid.columns, grid.rows)
        )
        _require_unique(ids, matrix)
        notes.append(f"{matrix.name}: samples are in {axis}.")
        features, annotations = _unique_features(features, notes), {}
    for path, table in tables.items():
        annotations |= _join(list(ids), matrix, table, path, notes)
    return make_dataset(values, ids, features, annotations), notes


def _without_totals(grid: Grid, notes: list[str]) -> Grid:
    """Drop the sums that a spreadsheet user adds below or beside the values."""
    values, rows, columns = grid.values, grid.rows, grid.columns
    if len(rows) > 1 and TOTAL.fullmatch(rows[-1]):
        notes.append(f"Left out the last row, {rows[-1]!r}, as a total.")
        values, rows = values[:-1], rows[:-1]
    if len(columns) > 1 and TOTAL.fullmatch(columns[-1]):
        notes.append(f"Left out the last column, {columns[-1]!r}, as a total.")
        values, columns = values[:, :-1], columns[:-1]
    return Grid(values, rows, columns, grid.corner)


def _best_id_column(ids: Sequence[str], table: Annotations) -> tuple[str, int]:
    known = {name.casefold() for name in ids if name}
    matches = {name: len(known & set(map(str.casefold, c))) for name, c in table.items()}
    best = max(matches, key=matches.__getitem__)
    return best, matches[best]


def _find_samples(
    grid: Grid, path: Path, tables: dict[Path, Annotations], notes: list[str]
) -> Axis:
    remedy = "--samples-in (samples_in: in a sweep file) takes rows or columns."
    if not tables:
        axis = "rows" if re.match(r"#?(sample|patient|subject)", grid.corner, re.I) else "columns"
        notes.append(f"With no sample table to match, the orientation is assumed; {remedy}")
        return axis
    table_path, table = next(iter(tables.items()))
    in_rows, in_columns = (_best_id_column(ids, table)[1] for ids in (grid.rows, grid.columns))
    if not in_rows and not in_columns:
        raise InputError(
            f"{path} and {table_path} have no sample ids in common. The matrix has rows "
            f"{examples(grid.rows)} and columns {examples(grid.columns)}; the table starts with "
            f"{examples(next(iter(table.values())))}. Spell the ids alike in both."
        )
    # Numbered features can match a column of row numbers or ages by chance.
    share_of_rows, share_of_columns = in_rows / len(grid.rows), in_columns / len(grid.columns)
    if in_rows > in_columns and share_of_rows > share_of_columns:
        return "rows"
    if in_columns > in_rows and share_of_columns > share_of_rows:
        return "columns"
    whole_rows, whole_columns = share_of_rows == 1, share_of_columns == 1
    if in_rows == in_columns and whole_rows != whole_columns:
        return "rows" if whole_rows else "columns"
    raise InputError(
        f"Both the rows and the columns of {path} match ids in {table_path}. Say which are the "
        f"samples: {remedy}"
    )


def _require_unique(ids: Sequence[str], path: Path) -> None:
    if "" in ids:
        raise InputError(f"{path}: sample {ids.index('') + 1} has no id. Give it one.")
    if repeated := [name for name, times in Counter(ids).items() if times > 1]:
        raise InputError(
            f"{path} has duplicate sample ids: {examples(repeated)}. Give each sample its own id."
        )


def _unique_features(features: list[str], notes: list[str]) -> list[str]:
    unique = numbered(features)
    if renamed := [new for old, new in zip(features, unique, strict=True) if old != new]:
        notes.append(
            f"Kept {count(len(renamed), 'feature')} with a repeated or blank name, as "
            f"{examples(renamed)}."
        )
    return unique


def _join(
    ids: list[str], matrix: Path, table: Annotations, path: Path, notes: list[str]
) -> Annotations:
    id_column, matched = _best_id_column(ids, table)
    if not matched:
        raise InputError(
            f"{matrix} and {path} have no sample ids in common. The matrix has {examples(ids)}; "
            f"the table starts with {examples(table[id_column])}. Spell the ids alike in both."
        )
    table_ids = table[id_column].tolist()
    _require_unique([name for name in table_ids if name], path)
    position = {name: row for row, name in enumerate(table_ids)}
    if all(len(set(map(str.casefold, side))) == len(set(side)) for side in (ids, table_ids)):
        any_case = {name.casefold(): row for name, row in position.items()}
        position = {name: any_case[name.casefold()] for name in ids if name.casefold() in any_case}
    rows = np.array([position.get(name, -1) for name in ids])
    matched = int((rows >= 0).sum())
    note = f"{path.name}: {count(matched, 'sample')} matched by {id_column!r}"
    if absent := [name for name in ids if name not in position]:
        note += f"; {len(absent):,} of the matrix are not in it ({examples(absent)})"
    if unused := len(table_ids) - matched:
        note += f"; {count(unused, 'row')} not in the matrix"
    notes.append(note + ".")
    return {name: np.where(rows < 0, "", column[rows]) for name, column in table.items()}
