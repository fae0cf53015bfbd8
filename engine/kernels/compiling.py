"""How every kernel is compiled."""

from typing import Any

from numba import njit

# These flags let max() compile without a branch. They do not reorder arithmetic.
ARITHMETIC: Any = {"error_model": "numpy", "fastmath": {"nnan", "ninf", "nsz"}}
kernel = njit(cache=True, nogil=True, **ARITHMETIC)
# For what a kernel calls often, and allocates nothing: it need not count references.
subroutine = njit(**ARITHMETIC | {"_nrt": False})
