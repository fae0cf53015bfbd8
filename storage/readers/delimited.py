"""Delimited text. This also covers R's, cBioPortal's, Xena's, featureCounts' and BIOM's tables."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import dropwhile, islice
from pathlib import Path

from .grid import Grid, Table
from .layout import Layout, find_header, find_layout, of_width
from .records import GridBuilder, table_of
from .text import Line, find_separator, peek, read_lines, split

BATCH_CHARACTERS, BATCH_LINES = 2**23, 2**16

_Parts = tuple[list[list[str]], list[str]]  # each line's annotations, and its numbers as one text


def read_table(path: Path) -> Table:
    return parse_table(path, read_lines(path))


def read_matrix(path: Path) -> Grid:
    return parse_matrix(path, read_lines(path))


def parse_table(path: Path, lines: Iterator[Line]) -> Table:
    header, separator, body = _header(path, lines)
    return table_of(path, header, split(path, body, separator))


def parse_matrix(
    path: Path, lines: Iterator[Line], text_columns: list[int] | None = None, text_rows: int = 0
) -> Grid:
    """A format that knows its annotation columns passes them, the one with the row names first."""
    header, separator, body = _header(path, lines)
    head, body = peek(body)
    if text_columns is None:
        rows = [row for _, row in of_width(path, split(path, head, separator), len(header))]
        layout = find_layout(header, rows or [header])
    else:
        numbers = [i for i, name in enumerate(header) if name and i not in text_columns]
        layout = Layout(text_columns, numbers, text_rows)
    builder = GridBuilder(path, header, layout)
    # The first row also shows whether commas mark decimals.
    builder.add_records(split(path, islice(body, layout.text_rows + 1), separator))

    def add(batch: list[Line], parts: _Parts | None) -> None:
        values = builder.numbers.in_bulk(parts[1], separator) if parts else None
        if parts and values is not None:
            builder.add(parts[0], values)
        else:
            builder.add_records(split(path, batch, separator))

    # One batch is parsed while the next is read.
    with ThreadPoolExecutor(1) as pool:
        parsing = pool.submit(lambda: None)
        for batch in _batches(body):
            parts = _take_apart(builder, batch, separator)
            parsing.result()
            parsing = pool.submit(add, batch, parts)
        parsing.result()
    return builder.finish()


def _header(path: Path, lines: Iterator[Line]) -> tuple[list[str], str, Iterator[Line]]:
    head, lines = peek(lines)
    separator = find_separator(head)
    number, header = find_header(path, list(split(path, head, separator)))
    return header, separator, dropwhile(lambda line: line[0] <= number, lines)


def _batches(lines: Iterator[Line]) -> Iterator[list[Line]]:
    batch, size = [], 0
    for line in lines:
        if line[1] != "\n":
            batch.append(line)
            size += len(line[1])
        if size > BATCH_CHARACTERS or len(batch) == BATCH_LINES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _take_apart(builder: GridBuilder, batch: list[Line], separator: str) -> _Parts | None:
    """The fast way, for lines whose numbers lie together between their annotations."""
    layout = builder.layout
    before, after = layout.numbers[0], len(builder.header) - layout.numbers[-1] - 1
    if before + len(layout.numbers) + after != len(builder.header):
        return None
    field = f'(?:"(?:[^"]|"")*"|[^"{separator}]*){separator}'
    leading = re.compile(f"(?:{field}){{{before}}}")
    margins, middles = [], []
    for number, line in batch:
        if not (start := leading.match(line)):
            return None
        middle, *last = line[start.end() :].rstrip("\n").rsplit(separator, after)
        margins.append((number, start[0] + separator.join(["x", *last])))
        middles.append(middle)
    rows = [fields for _, fields in split(builder.path, margins, separator)]
    if len(rows) != len(batch) or any(len(row) != before + 1 + after for row in rows):
        return None
    shift = len(layout.numbers) - 1
    text = [[row[i if i < before else i - shift] for i in layout.text] for row in rows]
    # A row with no name may be an empty one, which is to be skipped.
    return (text, middles) if all(any(row) for row in text if row) else None
