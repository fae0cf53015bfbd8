"""Cohorts, batches and covariates. None of them may give the label away."""

import numpy as np

from ...engine.steps.clinical import ROLE as CLINICAL
from ...storage.errors import InputError, count, examples, within
from ..sweeps.schema import DatasetSpec
from .sample_table import SampleTable, as_number

MAX_CATEGORIES = 30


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
            if role in roles and _gives_away(
                column, values, labels, label_columns, role != "batch"
            ):
                raise InputError(
                    f"{column!r} gives the label away, and combat would read it for test samples."
                )
    return annotations


def read_covariates(
    spec: DatasetSpec,
    table: SampleTable,
    rows: np.ndarray,
    labels: np.ndarray,
    label_columns: set[str],
) -> dict[str, np.ndarray]:
    found = {}
    with within("covariates"):
        for name in map(table.spelling, spec.covariates):
            values = found[CLINICAL + name] = as_covariate(name, table.column(name)[rows])
            if _gives_away(name, values, labels, label_columns, by_proxy=True):
                raise InputError(f"{name!r} gives the label away. Leave it out.")
            if len(set(values) - {""}) < 2:
                raise InputError(f"{name!r} does not vary among the samples. Leave it out.")
    return found


def as_covariate(name: str, values: np.ndarray) -> np.ndarray:
    """A column is all numbers, with a decimal point or comma, or else a few categories."""
    numbers = np.array([value.replace(",", ".") for value in values], object)
    words = [v for v, n in zip(values, numbers, strict=True) if v and not np.isfinite(as_number(n))]
    if words and len(set(values)) > MAX_CATEGORIES:
        raise InputError(
            f"{name!r} has over {MAX_CATEGORIES} values, and {examples(words)} are not numbers. "
            "Merge them into fewer categories, or leave those cells empty."
        )
    return values if words else numbers


def _gives_away(
    column: str, values: np.ndarray, labels: np.ndarray, label_columns: set[str], by_proxy: bool
) -> bool:
    is_proxy = by_proxy and len(set(values)) < len(values) / 4 and _determines(values, labels)
    return bool(is_proxy) or column.casefold() in map(str.casefold, label_columns)


def _determines(values: np.ndarray, labels: np.ndarray) -> str:
    pairs = {(value, label) for value, label in zip(values, labels, strict=True) if value}
    n_values, n_classes = (len({pair[side] for pair in pairs}) for side in (0, 1))
    if min(n_values, n_classes) < 2:
        return ""
    if len(pairs) == n_values:
        return "each holds one class"
    return "no class is in two" if len(pairs) == n_classes else ""
