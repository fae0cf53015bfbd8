"""Spreadsheets (.xlsx, .xls, .xlsb, .ods): the first sheet that holds a table."""

import re
import zipfile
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
MAX_CELLS = 10**8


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

    _require_modest_sheets(path)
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


def _require_modest_sheets(path: Path) -> None:
    """calamine holds the whole rectangle, so one stray cell far away could take all memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            with archive.open(name) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"', sheet.read(4096))
            if corner:
                width = sum((letter - 64) * 26**i for i, letter in enumerate(corner[1][::-1]))
                if width * int(corner[2]) > MAX_CELLS:
                    raise InputError(
                        f"{path} reaches to the cell {(corner[1] + corner[2]).decode()}; the limit "
                        f"is {MAX_CELLS:,} cells in a sheet. Delete stray cells, or save it as CSV."
                    )
