"""Numbers from text: in bulk where the text is plain, and field by field to name a fault."""

import re
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.csv

from ..errors import InputError
from ..names import is_missing

THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")
END_OF_ROW = "-7e-277"
ONE_COLUMN = {
    "read_options": pyarrow.csv.ReadOptions(column_names=["value"]),
    "parse_options": pyarrow.csv.ParseOptions(
        delimiter="\x01", quote_char=False, ignore_empty_lines=False
    ),
    "convert_options": pyarrow.csv.ConvertOptions(column_types={"value": pyarrow.float64()}),
}


class Numbers:
    """Parses one file's numbers, and settles from all of them what a comma means."""

    def __init__(self, path: Path, columns: list[str]) -> None:
        self.path, self.columns = path, columns
        self.first_comma = ""
        self.comma_is_decimal = self.has_points = False

    def in_bulk(self, rows: list[str], separator: str) -> np.ndarray | None:
        """Parse rows of numbers alone. Give None at any surprise, which `row` will then explain."""
        # As one long column, since pyarrow is slow on tens of thousands of short ones. A marker
        # after each row shows whether it had the right length.
        text = f"{separator}{END_OF_ROW}{separator}".join([*rows, ""]).encode()
        has_points = b"." in text
        if self.comma_is_decimal and not has_points:
            text = text.replace(b",", b".")
        lines = np.frombuffer(text, np.uint8)
        lines = lines ^ ((lines == ord(separator)) * np.uint8(ord(separator) ^ ord("\n")))
        try:
            values = pyarrow.csv.read_csv(pyarrow.py_buffer(lines), **ONE_COLUMN)[
                "value"
            ].to_numpy()
            values = values.reshape(len(rows), len(self.columns) + 1)
        except ValueError:
            return None
        if (values[:, -1] != float(END_OF_ROW)).any() or np.isinf(values).any():
            return None
        self.has_points |= has_points
        return values[:, :-1]

    def row(self, line: int, fields: list[str]) -> list[float]:
        return [self._one(line, column, field) for column, field in enumerate(fields)]

    def _one(self, line: int, column: int, field: str) -> float:
        if is_missing(field):
            return np.nan
        if "," in field:
            self.first_comma = self.first_comma or self._place(line, column, field)
            self.comma_is_decimal |= not THOUSANDS.fullmatch(field.strip())
        self.has_points |= "." in field
        try:
            value = float(field.replace(",", ".").replace("_", "?"))  # Python reads 1_0 as 10
        except ValueError:
            raise InputError(
                f"{self._place(line, column, field)} is not a number. Write a plain number without "
                "thousands separators, or NA."
            ) from None
        if abs(value) == np.inf:
            raise InputError(
                f"{self._place(line, column, field)} is infinite. Replace it with a number, or NA."
            )
        return value

    def check_commas(self) -> None:
        if self.first_comma and (self.has_points or not self.comma_is_decimal):
            raise InputError(
                f"{self.first_comma} is ambiguous: the comma may mark decimals or thousands. "
                "Save the file with decimal points and no thousands separators."
            )

    def _place(self, line: int, column: int, field: str) -> str:
        return f"{self.path}, line {line}, column {self.columns[column]!r}: {field[:80]!r}"
