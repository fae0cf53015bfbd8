"""GenePattern's GCT matrices (1.2 and 1.3) and CLS labels."""

import re
from pathlib import Path

from ..errors import InputError
from . import delimited
from .grid import Grid, Table
from .text import read_lines

BY_POSITION = "position in the matrix"


def is_gct(text: str) -> bool:
    return bool(re.match(r"#1\.[23]\s", text))


def is_cls(text: str) -> bool:
    return bool(re.match(r"\s*\d+\s+\d+\s+1\s*\n\s*#", text))


def read_matrix(path: Path) -> Grid:
    lines = read_lines(path)
    next(lines)
    sizes = next(lines, (2, ""))[1].split()
    if len(sizes) not in (2, 4) or not all(size.isdigit() for size in sizes):
        raise InputError(f"{path}, line 2: a GCT file gives its numbers of rows and columns here.")
    n_rows, n_columns, text_columns, text_rows = [*map(int, sizes), 1, 0][:4]
    grid = delimited.parse_matrix(path, lines, list(range(1 + min(text_columns, 1000))), text_rows)
    if (grid.values.length, grid.values.width) != (n_rows, n_columns):
        raise InputError(
            f"{path}, line 2: {n_rows:,} x {n_columns:,} values are announced, but the file has "
            f"{grid.values.length:,} x {grid.values.width:,}. It may be cut short."
        )
    grid.samples_in = "columns"
    return grid


def read_labels(path: Path) -> Table:
    """CLS has no ids: by definition, its labels are in the order of the matrix's samples."""
    sizes, names, *rest = (line for _, line in read_lines(path) if line.strip())
    classes, labels = names.lstrip("# ").split(), " ".join(rest).split()
    seen = list(dict.fromkeys(labels))
    if [len(labels), len(seen), len(classes)] != [int(sizes.split()[i]) for i in (0, 1, 1)]:
        raise InputError(
            f"{path}, line 1: the counts do not fit the {len(labels)} labels of {len(seen)} "
            f"classes and the {len(classes)} class names below."
        )
    if set(seen) != set(classes):
        if all(label.isdigit() for label in seen) and seen != sorted(seen, key=int):
            raise InputError(
                f"{path}, line 3: the labels start with {seen[0]}, which GSEA and GenePattern "
                "match to the class names differently. Write the names themselves on that line."
            )
        labels = [classes[seen.index(label)] for label in labels]
    return {BY_POSITION: [str(i + 1) for i in range(len(labels))], "class": labels}
