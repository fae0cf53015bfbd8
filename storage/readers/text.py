"""Lines and fields of UTF-8 text, plain or compressed."""

import csv
import io
import lzma
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, count
from pathlib import Path

from fsspec.compression import compr
from fsspec.utils import infer_compression

from ..errors import InputError

MAX_LINE = 2**25  # characters
MAX_BYTES = 2**35
MAX_LINES = 5_000_000
MAX_FIELDS = 2_000_000
MAX_EXPANSION, ALWAYS_ALLOWED = 200, 2**27  # past this many bytes, times the packed size
SEPARATORS = "\t;,"
HEAD_LINES, HEAD_CHARACTERS = 100, 2**22

Line = tuple[int, str]  # with its number
Record = tuple[int, list[str]]

csv.field_size_limit(MAX_LINE)  # featureCounts lists every exon of a gene in one field


def require_modest_expansion(path: Path, expanded: int, size: int) -> None:
    if expanded > max(ALWAYS_ALLOWED, MAX_EXPANSION * size):
        raise InputError(
            f"{path} expands to over {MAX_EXPANSION} times its size, which is the limit. If it is "
            "real data, decompress it first."
        )


def read_lines(path: Path) -> Iterator[Line]:
    number = expanded = 0
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES:,} bytes, which is the limit for text.")
        decompress = compr[infer_compression(path.name)]  # pyright: ignore
        with (
            path.open("rb") as raw,
            io.TextIOWrapper(decompress(raw, mode="r"), "utf-8-sig") as file,
        ):
            for number in count(1):
                if not (line := file.readline(MAX_LINE)):
                    return
                if len(line) == MAX_LINE or number > MAX_LINES:
                    raise InputError(
                        f"{path}, line {number}: the limits are {MAX_LINE:,} characters in a line "
                        f"and {MAX_LINES:,} lines."
                    )
                if "\0" in line:
                    raise UnicodeError
                require_modest_expansion(path, expanded := expanded + len(line), raw.tell())
                yield number, line
    except UnicodeError as error:
        raise InputError(
            f"{path} is not UTF-8 text (at or after line {max(number, 1)}), nor another format "
            "that omicsweep reads. From a spreadsheet, save it as 'CSV UTF-8' or .xlsx."
        ) from error
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        place = f" after line {number - 1}" if number > 1 else ""
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read{place}: {cause}.") from error


def peek(lines: Iterator[Line]) -> tuple[list[Line], Iterator[Line]]:
    """Give enough of the first lines to judge the file by, and then all the lines."""
    head, size = [], 0
    for line in lines:
        if line[1].strip():
            head.append(line)
            size += len(line[1])
            if len(head) >= HEAD_LINES or (size > HEAD_CHARACTERS and len(head) >= 8):
                break
    return head, chain(head, lines)


def find_separator(head: list[Line]) -> str:
    """Take the one that cuts the most lines into equally many fields; spaces, if none does."""
    unquoted = [re.sub(r'"[^"]*"', "", line) for _, line in head]

    def regularity(separator: str) -> int:
        widths = Counter(line.count(separator) for line in unquoted if separator in line)
        # R's header is one field short.
        return max((n + min(widths[width - 1], 1) for width, n in widths.items()), default=0)

    best = max(SEPARATORS, key=regularity)
    return best if 2 * regularity(best) >= len(head) or not regularity(" ") else " "


def split(path: Path, lines: Iterable[Line], separator: str) -> Iterator[Record]:
    """Split into fields, and skip empty rows."""
    number = 0

    def texts() -> Iterator[str]:
        nonlocal number
        for number, line in lines:
            if line.count(separator) > MAX_FIELDS:
                raise InputError(f"{path}, line {number}: the limit is {MAX_FIELDS:,} fields.")
            yield line

    try:
        for fields in csv.reader(texts(), delimiter=separator, skipinitialspace=True):
            if any(field.strip() for field in fields):
                if "\n" in fields[-1] and separator in fields[-1]:
                    raise csv.Error("a quotation mark is opened and never closed")
                yield number, fields
    except csv.Error as error:
        raise InputError(f"{path}, line {number}: {error}.") from error
