"""Sample annotations as people type them: case and number spelling do not matter."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from ..storage.dataset import Annotations
from ..storage.errors import InputError, unknown


class SampleTable:
    def __init__(self, ids: np.ndarray, annotations: Annotations) -> None:
        self.ids, self.annotations = ids, annotations
        self.read: Annotations = {}  # the columns that were asked for

    def column(self, name: str) -> np.ndarray:
        """Give a column, with values that differ only in case or spaces spelt alike."""
        found = [c for c in self.annotations if c.casefold() == name.strip().casefold()]
        if name not in self.annotations and len(found) != 1:
            if not self.annotations:
                raise InputError(f"there is no sample table to hold {name!r}. Give samples.")
            raise InputError(unknown("column", name, self.annotations))
        name = name if name in self.annotations else found[0]
        self.read[name] = self.annotations[name]
        return unified(self.annotations[name])


def unified(values: Iterable[str]) -> np.ndarray:
    """Give each value its most common spelling."""
    values = list(values)
    spelling: dict[str, str] = {}
    for value, _ in sorted(Counter(values).items(), key=lambda item: (-item[1], item[0])):
        spelling.setdefault(_plain(value), value)
    return np.array([spelling[_plain(value)] for value in values], object)


def find_value(wanted: str, values: Iterable[str], what: str) -> str:
    """Find the value that a sweep means: `tumor` is `Tumor`, and `1` is `01` if there is no `1`."""
    present = sorted(set(values) - {""})
    for reading in (_plain, as_number):
        found = [value for value in present if reading(value) == reading(wanted)]
        if len(found) == 1:
            return found[0]
    raise InputError(unknown(what, wanted, present))


def as_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def _plain(text: str) -> str:
    text = " ".join(text.casefold().split())
    return text.removesuffix(".0") if text.removesuffix(".0").isdigit() else text
