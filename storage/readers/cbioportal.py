"""cBioPortal's clinical files. Its expression files are plain delimited text."""

import re
from pathlib import Path

from . import delimited
from .grid import Table
from .text import read_lines


def is_clinical(text: str) -> bool:
    return bool(re.match(r"(#.*\n+)+(.*\t)?(PATIENT|SAMPLE)_ID\s", text))


def read_table(path: Path) -> Table:
    return delimited.parse_table(path, (line for line in read_lines(path) if line[1][0] != "#"))
