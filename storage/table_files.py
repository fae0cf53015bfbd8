"""Tables on disk."""

import re
from pathlib import Path

import pandas as pd

from .atomic import atomically

FORMULA = re.compile(r"[=+\-@\t\r]")
BY_SAMPLE = ("predictions", "shap_values")  # too long for a spreadsheet


def write_tables(tables: dict[str, pd.DataFrame], folder: Path) -> None:
    for name, table in tables.items():
        write_table(table, folder / f"{name}.{'parquet' if name in BY_SAMPLE else 'csv'}")


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write Parquet or CSV, as the suffix says."""
    with atomically(path) as scratch:
        if path.suffix == ".parquet":
            table.to_parquet(scratch, index=False)
        else:
            spreadsheet_safe(table).to_csv(scratch, index=False)


def spreadsheet_safe(table: pd.DataFrame) -> pd.DataFrame:
    safe, text = table.copy(), table.select_dtypes(exclude="number")
    safe[text.columns] = text.map(_as_text)
    return safe.rename(columns=_as_text)


def _as_text(value: object) -> object:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value
