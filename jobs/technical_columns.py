"""Cohorts, batches and covariates. None of them may give the label away."""

import numpy as np

from ..storage.errors import InputError, count, within
from .sample_table import SampleTable
from .schema import DatasetSpec


def read_cohorts(
    spec: DatasetSpec, table: SampleTable, rows: np.ndarray, labels: np.ndarray, notes: list[str]
) -> np.ndarray:
    if not spec.cohort:
        return np.full(len(rows), "", object)
    with within("cohort"):
        cohorts = table.column(spec.cohort)[rows]
        if why := _determines(cohorts, labels):
            raise InputError(
                f"the cohort column {spec.cohort!r} determines the label ({why}), so a held-out "
                "cohort cannot show whether a model learned the classes or the cohorts. Name a "
                "column such as the centre or study, whose cohorts share classes."
            )
    if unknown := int((cohorts == "").sum()):
        notes.append(f"No {spec.cohort} for {count(unknown, 'sample')}: no cohort fold tests them.")
    return cohorts


def read_batches(
    spec: DatasetSpec,
    table: SampleTable,
    rows: np.ndarray,
    labels: np.ndarray,
    label_columns: set[str],
    roles: set[str],
) -> dict[str, np.ndarray]:
    """Give the batch, and the covariates among `roles`. All are empty if no batch is named."""
    covariates = {
        role: role.removeprefix("column:") for role in roles if role.startswith("column:")
    }
    annotations = {role: np.full(len(rows), "", object) for role in ("batch", *covariates)}
    for role, column in ({"batch": spec.batch} | covariates).items() if spec.batch else ():
        with within("batch" if role == "batch" else "combat's covariates"):
            values = annotations[role] = table.column(column)[rows]
            is_label = column.casefold() in map(str.casefold, label_columns)
            is_proxy = len(set(values)) < len(rows) / 4 and _determines(values, labels)
            if role in roles and (is_label or (is_proxy and role != "batch")):
                raise InputError(
                    f"{column!r} gives the label away, and combat would read it for test samples."
                )
    return annotations


def _determines(values: np.ndarray, labels: np.ndarray) -> str:
    pairs = {(value, label) for value, label in zip(values, labels, strict=True) if value}
    n_values, n_classes = (len({pair[side] for pair in pairs}) for side in (0, 1))
    if min(n_values, n_classes) < 2:
        return ""
    if len(pairs) == n_values:
        return "each holds one class"
    return "no class is in two" if len(pairs) == n_classes else ""
