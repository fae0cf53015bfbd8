"""From a header and rows of text to a grid or a table. Text formats and spreadsheets share this."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..names import cleaned, numbered
from .grid import Grid, Table
from .layout import Layout, of_width
from .numbers import Numbers
from .spool import Spool
from .text import Record

MAX_TABLE_FIELDS, MAX_ANNOTATION_CHARACTERS = 10_000_000, 2**28
LONGEST_ANNOTATION = 2000  # characters that are kept
UNNAMED_ROWS = "row number"


def table_of(path: Path, header: list[str], records: Iterable[Record]) -> Table:
    rows, size = [], 0
    for line, fields in of_width(path, records, len(header)):
        rows.append(fields)
        size += sum(map(len, fields))
        if len(rows) * len(header) > MAX_TABLE_FIELDS or size > MAX_ANNOTATION_CHARACTERS:
            raise InputError(
                f"{path}, line {line}: a table may have {MAX_TABLE_FIELDS:,} fields and "
                f"{MAX_ANNOTATION_CHARACTERS:,} characters. Is this the matrix?"
            )
    if not rows:
        raise InputError(f"{path} holds no data. It needs a header line and at least one row.")
    return dict(zip(numbered(header), map(cleaned, zip(*rows, strict=True)), strict=True))


class GridBuilder:
    def __init__(self, path: Path, header: list[str], layout: Layout, dtype: type = float) -> None:
        if not layout.numbers:
            raise InputError(
                f"{path} has no column of numbers. A matrix has a header line, and values "
                "separated by tabs, commas or semicolons."
            )
        self.path, self.header, self.layout = path, header, layout
        self.columns: Table = {"id": [header[i] for i in layout.numbers]}
        self.numbers = Numbers(path, self.columns["id"])
        self.values = Spool(path, len(layout.numbers), dtype)
        self._text: list[list[str]] = [[] for _ in layout.text]
        self._characters = 0

    def add_records(self, records: Iterable[Record]) -> None:
        text, rows = [], []
        for line, fields in of_width(self.path, records, len(self.header)):
            cells = [fields[i] for i in self.layout.numbers]
            if len(self.columns) <= self.layout.text_rows:
                name = numbered([*self.columns, fields[0].strip()])[-1]
                self.columns[name] = cleaned(cells)
            else:
                text.append([fields[i] for i in self.layout.text])
                rows.append(np.array(self.numbers.row(line, cells)))
        self.add(text, np.array(rows))

    def add(self, text: Iterable[Iterable[str]], values: np.ndarray) -> None:
        for row in text:
            for column, field in zip(self._text, row, strict=True):
                column.append(field.strip()[:LONGEST_ANNOTATION])
                self._characters += len(column[-1]) + 8
        if self._characters > MAX_ANNOTATION_CHARACTERS:
            raise InputError(
                f"{self.path} has over {MAX_ANNOTATION_CHARACTERS:,} characters of text."
            )
        self.values.append(values)

    def finish(self) -> Grid:
        self.numbers.check_commas()
        if not self.values.length:
            raise InputError(f"{self.path} holds no data. It has a header, but no row of numbers.")
        names = [self.header[i] for i in self.layout.text]
        text = self._text
        if not self.layout.has_ids:
            counted = [str(row + 1) for row in range(self.values.length)]
            names, text = [UNNAMED_ROWS, *names], [counted, *text]
        rows = dict(zip(numbered(names), [text[0], *map(cleaned, text[1:])], strict=True))
        return Grid(self.values, rows, self.columns)
