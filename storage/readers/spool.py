"""Values parked on disk as they are read, so that either axis can then be read in blocks."""

import tempfile
import threading
import weakref
from pathlib import Path

import numpy as np

from ..errors import InputError

MAX_VALUES = 2 * 10**9
IN_MEMORY = 2**27  # bytes; a larger matrix goes to a temporary file
TILE = 128


class Spool:
    def __init__(self, path: Path, width: int, dtype: np.dtype | type = float) -> None:
        self.path, self.width, self.dtype, self.length = path, width, np.dtype(dtype), 0
        self._blocks: list[tuple[int, int]] = []  # the first row and the number of rows
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def expect(self, length: int) -> None:
        if length * self.width > MAX_VALUES:
            raise InputError(f"{self.path} holds over {MAX_VALUES:,} values, which is the limit.")

    def append(self, block: np.ndarray) -> None:
        """Each block is stored column by column."""
        self.expect(self.length + len(block))
        if np.isinf(block).any():
            row, column = np.argwhere(np.isinf(block))[0] + (self.length + 1, 1)
            raise InputError(
                f"{self.path}: the value in row {row}, column {column} of the numbers is infinite. "
                "Replace it with a number, or with NA."
            )
        if block.size:
            self._file.write(_transposed(block, self.dtype).data)
            self._blocks.append((self.length, len(block)))
        self.length += len(block)

    def rows(self, start: int, stop: int) -> np.ndarray:
        pieces = [
            self._read(first, n, 0, self.width)[:, max(start - first, 0) : stop - first]
            for first, n in self._blocks
            if first < stop and first + n > start
        ]
        return _transposed(np.hstack(pieces), self.dtype)

    def columns(self, start: int, stop: int) -> np.ndarray:
        """Give these columns as rows."""
        return np.hstack([self._read(first, n, start, stop) for first, n in self._blocks])

    def _read(self, first: int, n_rows: int, start: int, stop: int) -> np.ndarray:
        piece = np.empty((stop - start, n_rows), self.dtype)
        with self._lock:
            self._file.seek((first * self.width + start * n_rows) * self.dtype.itemsize)
            self._file.readinto(piece.data)
        return piece


def _transposed(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """In strips that fit the cache, which is several times faster than all at once."""
    result = np.empty(values.shape[::-1], dtype)
    for start in range(0, len(values), TILE):
        result[:, start : start + TILE] = values[start : start + TILE].T
    return result
