"""From a sample table to classes."""

import re

import numpy as np

from ..storage.errors import InputError, count, examples, within
from .sample_table import SampleTable, as_number, find_value, unified
from .schema import DatasetSpec, Horizon

CONTROL = re.compile(
    r"\b(control|ctrl|ctr|normal|healthy|benign|negative|neg|no|non|not|none|false|wild ?type|wt"
    r"|adjacent|alive|living)s?\b|^0$|-$"
)
EVENT_WORDS = {"1": 1, "true": 1, "yes": 1, "dead": 1, "deceased": 1}
EVENT_WORDS |= {"0": 0, "false": 0, "no": 0, "alive": 0, "living": 0, "censored": 0}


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
    time_text, event_text = table.column(label.time), table.column(label.event)
    times = np.array([as_number(text.replace(",", ".", 1)) for text in time_text])
    ambiguous = np.array([bool(re.search(r",\d{3}$", text)) for text in time_text])
    if (bad := (time_text != "") & (~(times >= 0) | ambiguous)).any():
        raise InputError(
            f"{label.time} should hold times as plain numbers from 0 up, not "
            f"{examples(time_text[bad])}."
        )
    codes = (text.lower().partition(":")[0].removesuffix(".0") for text in event_text)
    events = np.array([EVENT_WORDS.get(code, np.nan) for code in codes])
    if (bad := (event_text != "") & np.isnan(events)).any():
        raise InputError(
            f"{label.event} should be 1 for an event and 0 for censored, not "
            f"{examples(sorted(set(event_text[bad])))}."
        )
    labels = np.full(len(times), "", object)
    labels[(times >= label.horizon) & ~np.isnan(events)] = "no_event"
    labels[(times <= label.horizon) & (events == 1)] = "event"
    if censored := int(np.sum((times < label.horizon) & (events == 0))):
        notes.append(f"{count(censored, 'sample')} censored before {label.horizon:g}: no label.")
    return labels
