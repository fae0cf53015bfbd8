"""Delimited text in UTF-8: tabs, commas or semicolons, plain or gzipped."""

import csv
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ..errors import InputError
from .grid import Grid, is_missing, numbered

MAX_LINE = 2**26  # characters
MAX_VALUES = 10**9
SEPARATORS = "\t;,"
LINES_TO_SNIFF = 60
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")

Record = tuple[int, list[str]]  # line number and fields


def read_table(path: Path) -> dict[str, np.ndarray]:
    """Read columns of text. A missing value becomes the empty string."""
    header, records = _header_and_records(path)
    rows = [["" if is_missing(field) else field.strip() for field in row] for _, row in records]
    return dict(zip(numbered(header), np.array(rows, object).T, strict=True))


def read_matrix(path: Path) -> Grid:
    header, records = _header_and_records(path)
    if len(header) < 2:
        raise InputError(
            f"{path} has only one column. Separate the values with tabs, commas or semicolons."
        )
    numbers = _Numbers(path, header[1:])
    names, rows = [], []
    for line, fields in records:
        names.append(fields[0].strip())
        rows.append(numbers.parse(line, fields[1:]))
        if len(rows) * len(header) > MAX_VALUES:
            raise InputError(f"{path} holds over {MAX_VALUES:,} values, the limit for text.")
    numbers.check_commas()
    values = np.array(rows)
    # Trailing separators make columns with neither name nor values.
    used = [i for i, name in enumerate(header[1:]) if name or not np.isnan(values[:, i]).all()]
    return Grid(values[:, used], names, [header[1 + i] for i in used], header[0])


class _Numbers:
    """Parses rows of numbers, and settles from the whole file what a comma in one means."""

    def __init__(self, path: Path, columns: list[str]) -> None:
        self.path, self.columns = path, columns
        self.first_comma = ""
        self.comma_is_decimal = self.has_points = False

    def parse(self, line: int, fields: list[str]) -> np.ndarray:
        try:
            row = np.array(fields, float)
            self.has_points = self.has_points or any("." in field for field in fields)
        except ValueError:
            row = np.array([self._one(line, *place) for place in enumerate(fields)])
        if np.isinf(row).any():
            column = int(np.isinf(row).argmax())
            raise InputError(
                f"{self._place(line, column, fields[column])} is infinite. Replace it with a "
                "number, or with NA."
            )
        return row

    def _one(self, line: int, column: int, field: str) -> float:
        if is_missing(field):
            return np.nan
        if "," in field:
            self.first_comma = self.first_comma or self._place(line, column, field)
            self.comma_is_decimal |= not THOUSANDS.fullmatch(field.strip())
        self.has_points |= "." in field
        try:
            return float(field.replace(",", "."))
        except ValueError:
            raise InputError(
                f"{self._place(line, column, field)} is not a number. A matrix holds ids in its "
                "first row and column, and otherwise only plain numbers or NA. Annotations belong "
                "in the sample table."
            ) from None

    def check_commas(self) -> None:
        if self.first_comma and (self.has_points or not self.comma_is_decimal):
            raise InputError(
                f"{self.first_comma} is ambiguous: the comma may mark decimals or thousands. "
                "Save the file with decimal points and no thousands separators."
            )

    def _place(self, line: int, column: int, field: str) -> str:
        return f"{self.path}, line {line}, column {self.columns[column]!r}: {field[:80]!r}"


def _header_and_records(path: Path) -> tuple[list[str], Iterator[Record]]:
    lines = _lines(path)
    head = list(islice(lines, LINES_TO_SNIFF))
    separator = max(SEPARATORS, key=lambda candidate: _regularity(head, candidate))
    records = _records(path, chain(head, lines), separator)
    sample = list(islice(records, LINES_TO_SNIFF))
    if len(sample) < 2:
        raise InputError(f"{path} holds no data. It needs a header line and at least one row.")
    start = _header_position([fields for _, fields in sample])
    header = [name.strip() for name in sample[start][1]]
    body = [fields for _, fields in sample[start + 1 :]]
    if all(len(fields) == len(header) + 1 for fields in body) and any(row[-1] for row in body):
        header.insert(0, "")  # R's write.table gives the row names no heading
    return header, _of_width(path, chain(sample[start + 1 :], records), len(header))


def _lines(path: Path) -> Iterator[str]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
            while line := file.readline(MAX_LINE):
                if len(line) == MAX_LINE:
                    raise InputError(f"{path} has a line of over {MAX_LINE:,} characters.")
                yield line
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read: {cause}.") from error


def _regularity(lines: list[str], separator: str) -> int:
    """Count the lines that the separator cuts into the usual number of fields, if several."""
    unquoted = (re.sub(r'"[^"]*"', "", line) for line in lines)
    widths = Counter(line.count(separator) for line in unquoted if separator in line)
    return max(widths.values(), default=0)


def _records(path: Path, lines: Iterable[str], separator: str) -> Iterator[Record]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for fields in reader:
            if any(field.strip() for field in fields):
                if any("\n" in field and separator in field for field in fields[-1:]):
                    raise csv.Error("a quotation mark is opened and never closed")
                yield reader.line_num, fields
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}.") from error


def _header_position(rows: list[list[str]]) -> int:
    """Skip titles and comments: they fill far fewer fields than the rows below them."""
    filled = [sum(bool(field.strip()) for field in row) for row in rows]
    usual = sorted(filled)[len(filled) // 2]
    width = Counter(len(row) for row in reversed(rows)).most_common(1)[0][0]
    for position, row in enumerate(rows[:-1]):
        unnamed_ids = not row[0].strip()
        is_comment = row[0].startswith("#") and len(row) < width
        if filled[position] + unnamed_ids > usual / 2 and not is_comment:
            return position
    return 0


def _of_width(path: Path, records: Iterable[Record], width: int) -> Iterator[Record]:
    for line, fields in records:
        if len(fields) < width or any(field.strip() for field in fields[width:]):
            raise InputError(
                f"{path}, line {line}: {len(fields):,} fields where the header has {width:,}. "
                "The file may be cut short, or hold a note or a stray separator there."
            )
        yield line, fields[:width]
