"""Grids from formats that hold a typed array, dense or sparse."""

from pathlib import Path
from typing import Any

import numpy as np

from ..blocks import block_slices
from .spool import Spool


def spooled(path: Path, array: Any, by_columns: bool = False) -> Spool:
    """Copy a block at a time. With `by_columns`, the array's columns become the rows."""
    length, width = array.shape[::-1] if by_columns else array.shape
    spool = Spool(path, width, np.float32 if array.dtype == np.float32 else float)
    spool.expect(length)
    for part in block_slices(length, width):
        block = array[:, part].T if by_columns else array[part]
        spool.append(block.toarray() if hasattr(block, "toarray") else block)
    return spool
