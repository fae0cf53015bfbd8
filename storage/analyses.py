"""What a command such as `audit` found: a description and some tables, in one zip file."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from .atomic import atomically
from .errors import InputError


class Analysis(NamedTuple):
    about: dict[str, Any]
    tables: dict[str, pd.DataFrame]


def write_analysis(analysis: Analysis, path: Path) -> None:
    with atomically(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr("about.json", json.dumps(analysis.about))
        for name, table in analysis.tables.items():
            archive.writestr(f"{name}.parquet", table.to_parquet(index=False))


def read_analysis(path: Path) -> Analysis:
    try:
        with zipfile.ZipFile(path) as archive:
            tables = {
                Path(name).stem: pd.read_parquet(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
                if name.endswith(".parquet")
            }
            return Analysis(json.loads(archive.read("about.json")), tables)
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{path} is damaged. Remove it, or run `{path.stem}` again.") from error
