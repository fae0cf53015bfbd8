"""Spreadsheets (.xlsx, .xls, .xlsb, .ods): the first sheet that holds a table."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ..errors import InputError, examples
from ..names import as_text
from .grid import Grid, Table
from .layout import find_header, find_layout
from .records import GridBuilder, table_of
from .text import HEAD_LINES, Record

BATCH_ROWS = 256


def is_workbook(members: list[str]) -> bool:
    return any(name.startswith("xl/workbook.") or name == "content.xml" for name in members)


def read_table(path: Path) -> Table:
    return table_of(path, *_sheet(path, []))


def read_matrix(path: Path) -> Grid:
    notes: list[str] = []
    header, records = _sheet(path, notes)
    head = list(islice(records, HEAD_LINES))
    builder = GridBuilder(path, header, find_layout(header, [row for _, row in head]))
    while head:
        builder.add_records(head)
        head = list(islice(records, BATCH_ROWS))
    grid = builder.finish()
    grid.notes += notes
    return grid


def _sheet(path: Path, notes: list[str]) -> tuple[list[str], Iterator[Record]]:
    from python_calamine import CalamineWorkbook

    with path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    sheets = (workbook.get_sheet_by_name(n, load_merged_cells=False) for n in workbook.sheet_names)
    sheet = next((sheet for sheet in sheets if min(sheet.height, sheet.width) > 1), None)
    if sheet is None:
        raise InputError(f"{path} holds no data. It needs a header line and at least one row.")
    if others := [name for name in workbook.sheet_names if name != sheet.name]:
        notes.append(f"Read the sheet {sheet.name!r}, and not {examples(others)}.")

    def records(after: int = 0) -> Iterator[Record]:
        for number, cells in enumerate(sheet.iter_rows(), start=1):
            if number > after and any(cell != "" for cell in cells):
                yield number, [as_text(cell) for cell in cells]

    number, header = find_header(path, list(islice(records(), HEAD_LINES)))
    return header, records(after=number)
