"""How every kernel is compiled."""

from numba import njit

# These flags let max() compile without a branch. They do not reorder arithmetic.
kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"nnan", "ninf", "nsz"})
