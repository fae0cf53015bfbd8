"""File readers. Each turns one format into a `Grid` of numbers, a `Table` of text, or both."""

import errno
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

from ..errors import InputError
from . import biom, cbioportal, delimited, excel, gct, geo, h5ad, mothur, parquet, qiime
from .grid import Axis, Grid, Table
from .probe import Probe

__all__ = ["Axis", "Grid", "Table", "read_matrix", "read_table"]

T = TypeVar("T")


class Format(NamedTuple):
    name: str
    recognises: Callable[[Probe], bool]
    matrix: Callable[[Path], Grid] | None = None
    table: Callable[[Path], Table] | None = None


# The first that recognises a file, and gives what is wanted of it, reads it.
FORMATS = (
    Format("Parquet", lambda p: p.starts(b"PAR1"), parquet.read_matrix, parquet.read_table),
    Format("h5ad", lambda p: "obs" in p.hdf5_keys, h5ad.read_matrix),
    Format("BIOM", lambda p: "observation" in p.hdf5_keys, biom.read_matrix),
    Format(
        "QIIME 2", lambda p: qiime.is_artifact(p.members), qiime.read_matrix, qiime.read_taxonomy
    ),
    Format(
        "a spreadsheet",
        lambda p: excel.is_workbook(p.members) or p.starts(b"\xd0\xcf\x11\xe0"),
        excel.read_matrix,
        excel.read_table,
    ),
    Format("BIOM", lambda p: p.starts(b"{") or biom.is_json(p.text), biom.read_matrix),
    Format("a GEO series", lambda p: geo.is_series(p.text), geo.read_matrix, geo.read_samples),
    Format("a GEO platform", lambda p: geo.is_platform(p.text), table=geo.read_platform),
    Format("GCT", lambda p: gct.is_gct(p.text), gct.read_matrix),
    Format("CLS", lambda p: gct.is_cls(p.text), table=gct.read_labels),
    Format("mothur", lambda p: mothur.is_shared(p.text), mothur.read_matrix),
    Format("cBioPortal", lambda p: cbioportal.is_clinical(p.text), table=cbioportal.read_table),
    Format("QIIME 2 metadata", lambda p: qiime.is_metadata(p.text), table=qiime.read_metadata),
    Format("delimited text", lambda p: True, delimited.read_matrix, delimited.read_table),
)


def read_matrix(path: Path) -> Grid:
    return _read(path, lambda form: form.matrix)


def read_table(path: Path) -> Table:
    return _read(path, lambda form: form.table)


def _read(path: Path, reader_of: Callable[[Format], Callable[[Path], T] | None]) -> T:
    probe = Probe(path)
    reader, name = next((r, f.name) for f in FORMATS if (r := reader_of(f)) and f.recognises(probe))
    try:
        return reader(path)
    except InputError:
        raise
    except Exception as error:  # each library has its own for a damaged file
        if getattr(error, "errno", None) == errno.ENOSPC:
            raise
        raise InputError(
            f"{path} cannot be read as {name}; it may be damaged or cut short "
            f"({type(error).__name__}: {str(error)[:200]})."
        ) from error
