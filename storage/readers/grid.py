"""A matrix as its file lays it out, before anyone knows which axis holds the samples."""

from dataclasses import dataclass, field
from typing import Literal

from .spool import Spool

Axis = Literal["rows", "columns"]
Table = dict[str, list[str]]  # columns of text, by name; a missing value is empty


@dataclass
class Grid:
    values: Spool
    # What the file says of each row and each column. The first entry holds their names.
    rows: Table
    columns: Table
    samples_in: Axis | None = None  # if the format fixes it
    notes: list[str] = field(default_factory=list)
