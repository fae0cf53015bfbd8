"""Which samples belong together, and so never straddle a split."""

import re

import numpy as np

from ...storage.errors import InputError, count, examples
from ..sweeps.schema import DatasetSpec, GroupPattern
from .sample_table import SampleTable

PERSON = re.compile(r"(patient|subject|individual|donor|participant)[\s._-]*(id)?", re.I)
TCGA_PATIENT = re.compile(r"TCGA[-._]\w\w[-._]\w{4}", re.I)


def read_groups(
    spec: DatasetSpec, table: SampleTable, rows: np.ndarray, notes: list[str]
) -> np.ndarray:
    """Name the group of each of `rows`. A sample with no group id is a group of its own."""
    if isinstance(spec.group, GroupPattern):
        source, names = spec.group.column, _by_pattern(spec.group, table, rows)
    elif spec.group is None:
        source, names = detect_groups(table, rows)
    elif spec.group.lower() in ("none", "false"):
        source, names = "", np.full(len(rows), "")
    else:
        source, names = spec.group, table.column(spec.group)[rows]
    ids = table.ids[rows]
    groups = [f"g:{name}" if name else f"s:{own}" for name, own in zip(names, ids, strict=True)]
    if _repeats(names):
        found = " (found by itself; `group: none` turns this off)" if spec.group is None else ""
        notes.append(f"Grouped by {source} into {count(len(set(groups)), 'group')}{found}.")
    elif source and spec.group is not None:
        notes.append(f"The group column {source} never repeats, so it keeps nothing together.")
    return np.array(groups, object)


def _repeats(names: np.ndarray) -> bool:
    known = [name for name in names if name]
    return len(set(known)) < len(known)


def detect_groups(table: SampleTable, rows: np.ndarray) -> tuple[str, np.ndarray]:
    """Prefer ids that repeat. Others still matter: they may recur in another dataset."""
    found = [(c, table.column(c)[rows]) for c in table.annotations if PERSON.fullmatch(c)]
    matches = (TCGA_PATIENT.match(name) for name in table.ids[rows])
    found.append(("TCGA patient", np.array([m[0].upper() if m else "" for m in matches], object)))
    return max(found, key=lambda candidate: _repeats(candidate[1]))


def _by_pattern(group: GroupPattern, table: SampleTable, rows: np.ndarray) -> np.ndarray:
    try:
        pattern = re.compile(group.pattern)
    except re.error as error:
        raise InputError(f"{group.pattern!r} is not a regular expression: {error}.") from error
    values = table.column(group.column)[rows]
    matches = [pattern.search(value) for value in values]
    if not any(matches):
        raise InputError(f"{group.pattern!r} matches no value, such as {examples(values)}.")
    part = min(pattern.groups, 1)
    return np.array([m[part] if m else v for m, v in zip(matches, values, strict=True)], object)
