"""mothur's .shared files."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..errors import examples
from . import delimited
from .grid import Grid
from .text import Line, read_lines


def is_shared(text: str) -> bool:
    return bool(re.match(r"label\tGroup\tnum", text, re.I))


def read_matrix(path: Path) -> Grid:
    cutoffs: dict[str, None] = {}

    def first_cutoff() -> Iterator[Line]:
        """A file may repeat every sample at several distance cut-offs."""
        for number, line in read_lines(path):
            cutoff = line.partition("\t")[0]
            if cutoff.lower() != "label" and line.strip():
                cutoffs.setdefault(cutoff)
            if number == 1 or cutoff == next(iter(cutoffs), None):
                yield number, line.rstrip() + "\n"

    grid = delimited.parse_matrix(path, first_cutoff(), text_columns=[1, 0, 2])
    grid.rows, grid.samples_in = dict([next(iter(grid.rows.items()))]), "rows"
    if len(cutoffs) > 1:
        grid.notes.append(f"Of the cut-offs {examples(cutoffs)}, only the first is used.")
    return grid
