"""Content keys: equal keys mean equal results."""

import hashlib
from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np

LIBRARIES = ("numba", "numpy", "scipy", "sklearn", "xgboost")
# These decide where and when results are computed, or only read them.
NOT_IN_RESULTS = {"evidence", "scheduling"}


def digest(*parts: object) -> str:
    text = "\0".join([_spelt(p) if isinstance(p, np.ndarray) else str(p) for p in parts])
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _spelt(array: np.ndarray) -> str:
    if array.dtype.kind in "iu":
        return array.astype("<i8", copy=False).tobytes().hex()
    return str(array.tolist())


def derive_seed(*parts: object) -> int:
    """Give a seed that every library takes: a non-negative 32-bit integer."""
    return int(digest(*parts)[:8], 16) >> 1


@cache
def library_versions() -> dict[str, str]:
    return {name: import_module(name).__version__ for name in LIBRARIES}


@cache
def code_version() -> str:
    folder = Path(__file__).parent
    entries = [entry for entry in sorted(folder.iterdir()) if entry.stem not in NOT_IN_RESULTS]
    sources = [path for entry in entries for path in [entry, *sorted(entry.rglob("*.py"))]]
    texts = [path.read_text("utf-8") for path in sources if path.suffix == ".py"]
    return digest(library_versions(), *texts)
