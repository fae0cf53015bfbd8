"""GEO series matrices, and the platform tables that name their probes."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path

from ..errors import InputError
from ..names import cleaned, numbered
from . import delimited
from .grid import Grid, Table
from .text import Line, peek, read_lines, split


class NoValues(InputError):
    """The file has annotations but no table, as for RNA-seq."""


def is_series(text: str) -> bool:
    return text.lstrip('"').startswith(("!Series_", "!Sample_"))


def is_platform(text: str) -> bool:
    return text.startswith(("^Annotation", "^PLATFORM", "^DATABASE"))


def has_values(path: Path) -> bool:
    rows = (line for _, line in read_lines(path) if line.strip() and not line.startswith("!"))
    return len(list(islice(rows, 2))) == 2


def read_samples(path: Path) -> Table:
    return _annotations(path, read_lines(path))


def read_matrix(path: Path) -> Grid:
    lines = read_lines(path)
    samples = _annotations(path, lines)
    head, lines = peek(_until(path, lines, "!series_matrix_table_end"))
    if len(head) < 2:
        raise NoValues(
            f"{path} has annotations but no values, as is usual for RNA-seq. Use the series' "
            "supplementary counts as the matrix and this file as --samples; `omicsweep fetch` does."
        )
    grid = delimited.parse_matrix(path, lines, text_columns=[0])
    if grid.columns["id"] != samples["geo_accession"]:
        raise InputError(f"{path}, line {head[0][0]}: these are not the samples annotated above.")
    grid.columns |= samples
    grid.samples_in = "columns"
    return grid


def read_platform(path: Path) -> Table:
    lines = read_lines(path)
    if not any(line.startswith("!platform_table_begin") for _, line in lines):
        raise NoValues(f"{path} has no platform table.")
    rows = (line.rstrip("\n").split("\t") for _, line in _until(path, lines, "!platform_table_end"))
    header = next(rows, [])
    # The other columns hold up to hundreds of megabytes of descriptions.
    wanted = [
        i for i, name in enumerate(header) if not i or re.search("symbol|assignment", name, re.I)
    ]
    kept = [[row[i] if i < len(row) else "" for i in wanted] for row in rows]
    table = {header[i]: cleaned(row[place] for row in kept) for place, i in enumerate(wanted)}
    if assignments := table.pop("gene_assignment", None):  # "accession // symbol // ... /// ..."
        genes = ([part.split(" // ")[1:2] for part in text.split(" /// ")] for text in assignments)
        table.setdefault("symbol", [" /// ".join(g[0] for g in found if g) for found in genes])
    return table


def _until(path: Path, lines: Iterator[Line], marker: str) -> Iterator[Line]:
    number = 0
    for number, line in lines:
        if line.startswith(marker):
            return
        yield number, line
    raise InputError(f"{path} is cut short after line {number}: {marker} is missing.")


def _annotations(path: Path, lines: Iterator[Line]) -> Table:
    above = takewhile(lambda line: not line[1].startswith("!series_matrix_table_begin"), lines)
    sample_lines = (line for line in above if line[1].startswith("!Sample_"))
    rows = [
        (n, key.removeprefix("!Sample_"), v) for n, (key, *v) in split(path, sample_lines, "\t")
    ]
    ids = next((values for _, key, values in rows if key == "geo_accession"), None)
    if not ids:
        raise InputError(f"{path} has no line !Sample_geo_accession. It may be cut short.")
    characteristics: Table = {}
    others = []
    for number, key, values in rows:
        if len(values) != len(ids):
            raise InputError(f"{path}, line {number}: {len(values)} values for {len(ids)} samples.")
        if key.startswith("characteristics"):
            # By name, not by line: where a sample lacks one, its others move up.
            for sample, text in enumerate(values):
                name, colon, value = text.partition(":")
                name, value = (name.strip(), value) if colon else (key, text)
                name += " (ch2)" * (key.endswith("ch2") and bool(colon))
                if text.strip():
                    column = characteristics.setdefault(name, [""] * len(ids))
                    column[sample] = "; ".join(filter(None, [column[sample], value.strip()]))
        elif key != "geo_accession" and not re.search("contact|protocol|processing", key):
            others.append((key, values))
    names, columns = zip(("geo_accession", ids), *characteristics.items(), *others, strict=True)
    return dict(zip(numbered(names), map(cleaned, columns), strict=True))
