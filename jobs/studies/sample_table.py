"""Sample annotations as people type them: case and number spelling do not matter."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import xarray as xr

from ...storage.dataset import Annotations, annotations_of, names_of
from ...storage.errors import InputError, unknown
from ...storage.names import cleaned


class SampleTable:
    def __init__(self, dataset: xr.Dataset) -> None:
        self.ids, self.annotations = names_of(dataset, "sample"), annotations_of(dataset)
        self.read: Annotations = {}  # the columns that were asked for
        self._features, self._matrix = names_of(dataset, "feature"), dataset["matrix"].variable

    def column(self, name: str) -> np.ndarray:
        """Give a column, with values that differ only in case or spaces spelt alike.

        A column of numbers inside the matrix file serves too, and is then no feature.
        """
        found = self.spelling(name)
        if found in self.annotations:
            self.read[found] = self.annotations[found]
        else:
            self.read[found] = np.array(cleaned(self._feature(found).tolist()), object)
        return unified(self.read[found])

    def spelling(self, name: str) -> str:
        if found := _spelling(name, self.annotations) or _spelling(name, self._features):
            return found
        if self.annotations:
            raise InputError(unknown("column", name, self.annotations))
        raise InputError(f"there is no sample table to hold {name!r}. Give samples.")

    def feature_columns(self, notes: list[str]) -> np.ndarray:
        """Order the features by name, without those that repeat a column that was read."""
        columns = np.argsort(self._features)
        for name, text in self.read.items():
            if (feature := _spelling(name, self._features)) is not None:
                numbers = np.array([as_number(value) for value in text])
                same = self._feature(feature) == numbers
                if same.any() and (same | np.isnan(numbers)).all():
                    notes.append(
                        f"The matrix repeats the column {name}; it is not used as a feature."
                    )
                    columns = columns[self._features[columns] != feature]
        return columns

    def _feature(self, name: str) -> np.ndarray:
        column = self._matrix[:, self._features.tolist().index(name)]
        return column.compute(scheduler="synchronous").values


def _spelling(name: str, present: Iterable[str]) -> str | None:
    found = [other for other in present if other.casefold() == name.strip().casefold()]
    return name if name in found else found[0] if len(found) == 1 else None


def unified(values: Iterable[str]) -> np.ndarray:
    """Give each value its most common spelling."""
    values = list(values)
    spelling: dict[str, str] = {}
    for value, _ in sorted(Counter(values).items(), key=lambda item: (-item[1], item[0])):
        spelling.setdefault(_plain(value), value)
    return np.array([spelling[_plain(value)] for value in values], object)


def respelt(values: Iterable[str], known: Iterable[str]) -> np.ndarray:
    """Spell each value as among the `known`, if it is there."""
    spelling = {_plain(value): value for value in known}
    return unified(spelling.get(_plain(value), value) for value in values)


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
