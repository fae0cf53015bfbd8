"""From a sample table to classes."""

import re

import numpy as np

from ...storage.errors import InputError, count, within
from ..sweeps.schema import DatasetSpec, Horizon
from .outcomes import read_events, read_times
from .sample_table import SampleTable, find_value, unified

CONTROL = re.compile(
    r"\b(control|ctrl|ctr|normal|healthy|benign|negative|neg|no|non|not|none|false|wild ?type|wt"
    r"|adjacent|alive|living)s?\b|^0$|-$"
)


def read_labels(spec: DatasetSpec, table: SampleTable, notes: list[str]) -> np.ndarray:
    """Give each sample's class name, or the empty string."""
    with within("label"):
        if isinstance(spec.label, Horizon):
            labels = _by_horizon(spec.label, table, notes)
        else:
            labels = table.column(spec.label)
    with within("label_map"):
        renamed = {find_value(old, labels, "class"): new for old, new in spec.label_map.items()}
    return unified(renamed.get(label, label) or "" for label in labels)


def positive_class(spec: DatasetSpec, classes: list[str], labels: np.ndarray) -> int | None:
    if len(classes) != 2:
        if spec.positive is not None and len(classes) > 2:
            raise InputError(f"positive is for two classes, and there are {len(classes)}.")
        return None
    if spec.positive is not None:
        with within("positive"):
            return classes.index(find_value(spec.positive, classes, "class"))
    first, second = (bool(CONTROL.search(name.lower().replace("_", " "))) for name in classes)
    return int(first) if first != second else int(np.bincount(labels).argmin())


def _by_horizon(label: Horizon, table: SampleTable, notes: list[str]) -> np.ndarray:
    times, events = read_times(table, label.time), read_events(table, label.event)
    labels = np.full(len(times), "", object)
    labels[(times >= label.horizon) & ~np.isnan(events)] = "no_event"
    labels[(times <= label.horizon) & (events == 1)] = "event"
    if censored := int(np.sum((times < label.horizon) & (events == 0))):
        notes.append(f"{count(censored, 'sample')} censored before {label.horizon:g}: no label.")
    return labels
