"""Turn a sweep's dataset entry into a study, or say why it cannot be one."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr

from ..engine.facts import gather_facts
from ..engine.keys import digest
from ..engine.study import Study
from ..storage.dataset import annotations_of, names_of, row_blocks
from ..storage.errors import InputError, count, examples, within
from ..storage.importing import load_dataset
from ..storage.run_folder import RunFolder
from .groups import read_groups
from .labels import positive_class, read_labels
from .sample_table import SampleTable, as_number, find_value
from .scales import scale_of
from .schema import DatasetSpec
from .sweep_file import SweepFile


@dataclass(frozen=True)
class LoadedStudy:
    study: Study
    dataset: xr.Dataset  # to be written to `study.store`, if nothing is there
    column_fingerprints: dict[str, str]


def load_study(name: str, file: SweepFile, folder: RunFolder, notes: list[str]) -> LoadedStudy:
    spec = file.sweep.datasets[name]
    matrix = file.locate(spec.matrix)
    tables = [file.locate(path) for path in spec.samples]
    dataset, said = load_dataset(matrix, tables, spec.samples_in)
    store = matrix if matrix.is_dir() else folder.store(dataset.attrs["fingerprint"])
    table = SampleTable(names_of(dataset, "sample"), annotations_of(dataset))
    with within(f"datasets.{name}"):
        study = _make_study(name, spec, dataset, store.resolve(), table, said)
    notes += [f"{name}: {note}" for note in said]
    return LoadedStudy(study, dataset, {c: digest(values) for c, values in table.read.items()})


def _make_study(
    name: str,
    spec: DatasetSpec,
    dataset: xr.Dataset,
    store: Path,
    table: SampleTable,
    notes: list[str],
) -> Study:
    label_names = read_labels(spec, table, notes)
    rows = _choose_rows(spec, table, label_names, notes)
    classes, labels = _classes(label_names[rows])
    features = names_of(dataset, "feature")
    columns = _feature_columns(dataset, table, notes)
    used = np.isin(np.arange(len(table.ids)), rows)
    blocks = ((table.ids[at][used[at]], values[used[at]]) for at, values in row_blocks(dataset))
    facts = gather_facts(blocks, features)
    scale = spec.scale or scale_of(dataset)
    sizes = ", ".join(f"{c} {n}" for c, n in zip(classes, np.bincount(labels), strict=True))
    notes.append(f"{len(rows):,} samples x {len(columns):,} features, {scale} scale: {sizes}.")
    if (positive := positive_class(spec, classes, labels)) is not None:
        notes.append(f"The positive class is {classes[positive]}.")
    if facts.shallow_samples and scale in ("counts", "linear"):
        notes.append(f"Totals under a tenth of the median: {facts.shallow_samples}.")
    with within("group"):
        groups = read_groups(spec, table, rows, notes)
    with within("cohort"):
        cohorts = _cohorts(spec.cohort, table, rows, labels, notes) if spec.cohort else None
    for key, names in (("batch", [spec.batch]), ("confounders", spec.confounders)):
        with within(key):
            for column in filter(None, names):
                table.column(column)
    return Study(
        name=name,
        store=store,
        fingerprint=dataset.attrs["fingerprint"],
        rows=rows,
        columns=columns,
        samples=table.ids[rows],
        features=features[columns],
        classes=classes,
        labels=labels,
        positive=positive,
        groups=groups,
        cohorts=cohorts,
        scale=scale,
        facts=facts,
    )


def _choose_rows(
    spec: DatasetSpec, table: SampleTable, labels: np.ndarray, notes: list[str]
) -> np.ndarray:
    chosen = np.ones(len(labels), bool)
    with within("where"):
        for column, wanted in spec.where.items():
            values = table.column(column)
            chosen &= np.isin(values, [find_value(w, values, f"{column} value") for w in wanted])
    if not chosen.all():
        notes.append(f"Left out {count(int((~chosen).sum()), 'sample')} by where.")
    if unlabelled := int((chosen & (labels == "")).sum()):
        notes.append(f"Left out {count(unlabelled, 'unlabelled sample')}.")
    rows = np.flatnonzero(chosen & (labels != ""))
    return rows[np.argsort(table.ids[rows])]


def _feature_columns(dataset: xr.Dataset, table: SampleTable, notes: list[str]) -> np.ndarray:
    """Order the features by name. One that merely repeats the label column would give it away."""
    features = names_of(dataset, "feature")
    columns = np.argsort(features)
    for name in table.read.keys() & set(features):
        column = features.tolist().index(name)
        label = np.array([as_number(text) for text in table.read[name]])
        values = dataset["matrix"].variable[:, column].compute(scheduler="synchronous").values
        if (values == label).any() and ((values == label) | np.isnan(label)).all():
            notes.append(f"The matrix repeats the column {name}; it is not used as a feature.")
            columns = columns[columns != column]
    return columns


def _classes(names: np.ndarray) -> tuple[list[str], np.ndarray]:
    classes, labels = np.unique(names, return_inverse=True)
    if len(classes) < 2:
        found = f"only one class, {examples(classes)}" if len(classes) else "no labelled sample"
        raise InputError(f"there is {found}. Classifying needs two; check label and where.")
    if len(classes) > len(names) / 2:
        raise InputError(
            f"the label has {len(classes):,} values for {len(names):,} samples "
            f"({examples(classes)}), so its classes are too small. Choose a column of classes."
        )
    return classes.tolist(), labels


def _cohorts(
    column: str, table: SampleTable, rows: np.ndarray, labels: np.ndarray, notes: list[str]
) -> np.ndarray:
    cohorts = table.column(column)[rows]
    pairs = {(cohort, label) for cohort, label in zip(cohorts, labels, strict=True) if cohort}
    n_cohorts, n_classes = (len({pair[side] for pair in pairs}) for side in (0, 1))
    if len(pairs) == n_cohorts or (len(pairs) == n_classes and n_cohorts > 1):
        why = "each cohort holds one class" if len(pairs) == n_cohorts else "no class is in two"
        raise InputError(
            f"the cohort column {column!r} determines the label ({why}), so a held-out cohort "
            "cannot show whether a model learned the classes or the cohorts. Name a column such "
            "as the centre or study, whose cohorts share classes."
        )
    if unknown := int((cohorts == "").sum()):
        notes.append(f"{count(unknown, 'sample')} with no {column} can train, but never test.")
    return cohorts
