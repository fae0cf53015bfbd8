"""A matrix as its file lays it out, before anyone knows which axis holds the samples."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

# Lower case. "none" is not here: it is a real answer to questions such as "which treatment?".
MISSING = frozenset(
    {"", "-", "--", ".", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null"}
    | {f"[{why}]" for why in ("unknown", "discrepancy", "pending")}
    | {f"[not {why}]" for why in ("available", "applicable", "evaluated", "reported")}
)


@dataclass(frozen=True)
class Grid:
    values: np.ndarray
    rows: list[str]
    columns: list[str]
    corner: str


def is_missing(text: str) -> bool:
    return text.strip().lower() in MISSING


def numbered(names: Iterable[str]) -> list[str]:
    """Make names unique: the second `TP53` becomes `TP53 (2)`, and a blank one `unnamed`."""
    names = [name or "unnamed" for name in names]
    taken, seen, unique = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return unique
