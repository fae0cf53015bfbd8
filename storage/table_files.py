"""Tables on disk."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from .atomic import atomically

FORMULA_STARTS = tuple("=+-@\t\r")


def write_tables(tables: dict[str, pd.DataFrame], folder: Path) -> None:
    for name, table in tables.items():
        with atomically(folder / f"{name}.csv") as scratch:
            spreadsheet_safe(table).to_csv(scratch, index=False)


def write_parquet(blocks: Iterator[pd.DataFrame], path: Path) -> None:
    tables = (pa.Table.from_pandas(block, preserve_index=False) for block in blocks)
    first = next(tables)
    with atomically(path) as scratch, parquet.ParquetWriter(scratch, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def spreadsheet_safe(table: pd.DataFrame) -> pd.DataFrame:
    """A leading apostrophe stops a spreadsheet from running a cell as a formula."""
    safe = table.rename(columns=_as_text)
    for name, column in safe.select_dtypes(exclude="number").items():
        if any(_as_text(value) is not value for value in column.unique()):
            safe[name] = column.map(_as_text)
    return safe


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value
