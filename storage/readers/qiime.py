"""QIIME 2's artifacts and metadata."""

import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from . import biom
from .grid import Grid, Table
from .records import table_of
from .text import find_separator, peek, read_lines, split

HEADER = r'"?#(Sample ?ID|OTU ?ID)'


def is_metadata(text: str) -> bool:
    return bool(re.search(rf'^({HEADER}|"?#q2:)', text, re.I | re.M))


def is_artifact(members: list[str]) -> bool:
    return any(re.fullmatch(r"[^/]+/metadata\.yaml", member) for member in members)


def read_metadata(path: Path) -> Table:
    """Rows that start with # are comments, except a header; empty last cells may be left off."""
    lines = (
        n for n in read_lines(path) if n[1].lstrip('"')[:1] != "#" or re.match(HEADER, n[1], re.I)
    )
    head, lines = peek(lines)
    records = split(path, lines, find_separator(head[:1]))
    header = [name.strip() for name in next(records, (0, []))[1]]
    padded = ((line, fields + [""] * (len(header) - len(fields))) for line, fields in records)
    return table_of(path, header, padded)


def read_matrix(path: Path) -> Grid:
    with _data(path, "feature-table.biom", "FeatureTable") as table:
        return biom.read_matrix(table, shown=path)


def read_taxonomy(path: Path) -> Table:
    with _data(path, "taxonomy.tsv", "FeatureData[Taxonomy]") as table:
        return read_metadata(table)


@contextmanager
def _data(path: Path, name: str, kind: str) -> Iterator[Path]:
    with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:
        members = [m for m in archive.namelist() if m.split("/")[1:] == ["data", name]]
        if not members:
            raise InputError(f"{path} is a QIIME 2 artifact, but not a {kind}: it has no {name}.")
        yield Path(archive.extract(members[0], folder))
