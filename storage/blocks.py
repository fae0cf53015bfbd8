"""How a matrix is cut up for computing. It depends on the shape alone, never on the store."""

BLOCK_VALUES = 2**21


def block_length(width: int) -> int:
    return max(1, BLOCK_VALUES // max(1, width))


def block_slices(length: int, width: int) -> list[slice]:
    step = block_length(width)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]
