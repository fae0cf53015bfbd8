"""Decide which axis of a file's grid holds the samples."""

import re
from pathlib import Path

from .errors import InputError, examples
from .joining import id_columns, likeliest_ids
from .matching import best_match
from .readers import Axis, Grid, Table
from .readers.gct import BY_POSITION
from .readers.layout import ID, OF_A_FEATURE, OF_A_SAMPLE, plain
from .readers.records import UNNAMED_ROWS

REMEDY = "--samples-in (samples_in: in a sweep file) takes rows or columns."


def by_matching(
    grid: Grid, path: Path, tables: dict[Path, Table], id_column: str | None
) -> tuple[Axis, str] | None:
    """Give the axis that a table matches, and which of its entries holds the ids."""
    tables = {name: table for name, table in tables.items() if BY_POSITION not in table}
    if not tables:
        return None
    in_rows = in_columns = 0, ""
    for exactly in (True, False):  # loose matching is slow on tables of hundreds of columns
        in_rows, in_columns = (
            matched_ids(about, list(tables.values()), id_column, exactly)
            for about in (grid.rows, grid.columns)
        )
        if 2 * in_rows[0] > grid.values.length or 2 * in_columns[0] > grid.values.width:
            break
    # Numbered features can match a column of row numbers or ages by chance, but never so well.
    rows = in_rows[0], in_rows[0] / grid.values.length
    columns = in_columns[0], in_columns[0] / grid.values.width
    if rows != columns and rows[0] >= columns[0] and rows[1] >= columns[1]:
        return "rows", in_rows[1]
    if rows != columns and rows[0] <= columns[0] and rows[1] <= columns[1]:
        return "columns", in_columns[1]
    table_path, table = next(iter(tables.items()))
    if rows[0]:
        raise InputError(
            f"Both the rows and the columns of {path} match ids in {table_path}; {REMEDY}"
        )
    shown = [examples(next(iter(about.values()))) for about in (grid.rows, grid.columns)]
    raise InputError(
        f"{path} and {table_path} have no sample ids in common that match one to one. The matrix "
        f"has rows {shown[0]} and columns {shown[1]}; the table has "
        f"{examples(likeliest_ids(table))}. Spell the ids alike in both."
    )


def matched_ids(
    about: Table, tables: list[Table], id_column: str | None, exactly: bool = False
) -> tuple[int, str]:
    """Give the most ids that any entry of `about` shares with a table, and that entry."""
    first = next(iter(about))
    found = [(0, first)]
    for name, ids in id_columns(about, id_column).items():
        distinct = list(dict.fromkeys(ids))
        # Made-up row numbers would join by position.
        if name != UNNAMED_ROWS and (name == first or len(distinct) == len(ids)):
            for columns in (id_columns(table, id_column) for table in tables):
                # A thousand are enough to tell that 60,000 genes are not samples.
                few = distinct[:: 1 + len(distinct) // 1000]
                if exactly or best_match(few, columns).size:
                    found.append((best_match(distinct, columns, exactly).size, name))
        if max(found)[0] == len(ids):
            break
    return max(found, key=lambda candidate: candidate[0])


def by_features(grid: Grid, features: frozenset[str]) -> Axis | None:
    known = {name.casefold() for name in features}
    down, across = (
        len(known.intersection(map(str.casefold, next(iter(about.values())))))
        for about in (grid.rows, grid.columns)
    )
    return None if down == across else "columns" if down > across else "rows"


def by_headings(grid: Grid, label: str | None) -> Axis:
    """With nothing to match, go by where the label is, and then by the headings."""
    down, across = ([*map(plain, about)] for about in (grid.rows, grid.columns))
    row_names, column_names = (next(iter(about.values())) for about in (grid.rows, grid.columns))
    if label and plain(label) in [*down, *map(plain, column_names)]:
        return "rows"
    if len(across) > 1 or (label and plain(label) in map(plain, row_names)):
        return "columns"
    if any(OF_A_FEATURE.fullmatch(name) for name in down) and "type" not in down:
        return "columns"
    of_samples = re.match("sample|patient|subject|" + plain(UNNAMED_ROWS), down[0]) or any(
        OF_A_SAMPLE.fullmatch(name)
        or (not ID.fullmatch(name) and 1 < len(set(column)) <= len(column) / 3)
        for name, column in list(zip(down, grid.rows.values(), strict=True))[1:]
    )
    return "rows" if of_samples else "columns"
