"""Names and missing values in text."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

# Lower case. "none" is not here: it is a real answer to questions such as "which treatment?".
MISSING = frozenset(
    {"", "-", "--", "---", "'--", ".", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null"}
    | {f"[{why}]" for why in ("unknown", "discrepancy", "pending")}
    | {f"[not {why}]" for why in ("available", "applicable", "evaluated", "reported")}
    | {f"not {why}" for why in ("available", "applicable", "collected", "provided", "reported")}
)


def is_missing(text: str) -> bool:
    return text.strip().lower() in MISSING


def as_text(value: Any) -> str:
    """Spell a typed cell as its owner sees it: the id 7 is not 7.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def cleaned(column: Iterable[Any]) -> list[str]:
    """Strip a column, and empty its missing values. Beside a +, a - is a value."""
    texts = [as_text(value).strip() for value in column]
    kept = "-" if "+" in texts else ""
    return ["" if is_missing(text) and text != kept else text for text in texts]


def without_version(name: str) -> str:
    """Lower case, and without the version of an Ensembl id."""
    return re.sub(r"^(ens[a-z]*\d+)\.\d+$", r"\1", name.casefold())


def matching_positions(wanted: Iterable[str], present: Iterable[str]) -> list[int]:
    """Find each name, or give -1. Case and Ensembl versions are ignored unless they matter."""
    sides = list(wanted), list(present)
    exact = {name: i for i, name in enumerate(sides[1])}
    if all(name in exact for name in sides[0]):
        return [exact[name] for name in sides[0]]
    loose = [[without_version(name) for name in side] for side in sides]
    ambiguous = {key for keys in loose for key, times in Counter(keys).items() if times > 1}
    mine, theirs = (
        [name if key in ambiguous else key for name, key in zip(side, keys, strict=True)]
        for side, keys in zip(sides, loose, strict=True)
    )
    position = {key: i for i, key in enumerate(theirs)}
    return [position.get(key, -1) for key in mine]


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
