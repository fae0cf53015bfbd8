"""Parquet files, with ids in a column or in pandas' index."""

from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.parquet

from ..blocks import block_length
from ..errors import InputError
from ..names import as_text
from .grid import Grid, Table
from .layout import find_layout
from .records import GridBuilder, table_of

HEAD_ROWS = 20


def read_table(path: Path) -> Table:
    file, order, header = _open(path)
    rows = (row for batch in file.iter_batches() for row in _as_text(batch, order))
    return table_of(path, header, enumerate(rows, start=1))


def read_matrix(path: Path) -> Grid:
    file, order, header = _open(path)
    layout = find_layout(header, _as_text(next(file.iter_batches(HEAD_ROWS)), order))
    numbers, text = ([order[i] for i in part] for part in (layout.numbers, layout.text))
    types = file.schema_arrow.types
    single = all(types[i] == pyarrow.float32() for i in numbers)
    builder = GridBuilder(path, header, layout, np.float32 if single else float)
    builder.values.expect(file.metadata.num_rows)
    is_numeric = all(
        pyarrow.types.is_integer(types[i]) or pyarrow.types.is_floating(types[i]) for i in numbers
    )
    done = 0
    for batch in file.iter_batches(4 * block_length(len(header))):
        if is_numeric:
            values = np.array([batch.column(i).to_numpy(zero_copy_only=False) for i in numbers])
            builder.add(_as_text(batch, text), values.T)
        else:
            builder.add_records(enumerate(_as_text(batch, order), start=done + 1))
        done += len(batch)
    return builder.finish()


def _open(path: Path) -> tuple[pyarrow.parquet.ParquetFile, list[int], list[str]]:
    """Also give the columns' positions and names, with the index first."""
    file = pyarrow.parquet.ParquetFile(path)
    if not file.metadata.num_rows:
        raise InputError(f"{path} holds no data.")
    names = file.schema_arrow.names
    index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
    order = sorted(range(len(names)), key=lambda i: names[i] not in index)
    return file, order, ["" if names[i].startswith("__index_level") else names[i] for i in order]


def _as_text(batch: pyarrow.RecordBatch, columns: list[int]) -> list[list[str]]:
    cells = (batch.column(i).to_pylist() for i in columns)
    return [[as_text(cell) for cell in row] for row in zip(*cells, strict=True)]
