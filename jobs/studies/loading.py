"""Turn a sweep's dataset entry into a study, or say why it cannot be one."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xarray as xr

from ...engine.scale import Scale
from ...engine.sources import Selection, Source
from ...engine.study import Study
from ...storage.dataset import names_of
from ...storage.errors import InputError, count, examples, within
from ...storage.importing import ImportOptions, load_dataset
from ...storage.locations import Location
from ...storage.run_folder import RunFolder
from ..sweeps.schema import DatasetSpec
from ..sweeps.sweep_file import SweepFile
from .confounders import mixed_sample_types, read_confounders
from .groups import read_groups
from .labels import positive_class, read_labels
from .matrices import Matrices
from .sample_table import SampleTable, find_value
from .survey import survey
from .technical_columns import read_batches, read_cohorts, read_covariates

MAX_RARE_CLASSES = 10  # a small test set may have only a sample or two of each


class Opened(NamedTuple):
    dataset: xr.Dataset
    store: Location  # where workers will read it
    notes: list[str]


@dataclass(frozen=True)
class LoadedStudy:
    study: Study
    table: SampleTable
    detected_scale: Scale


def open_files(name: str, file: SweepFile, folder: RunFolder) -> Opened:
    spec = file.sweep.datasets[name]
    matrix = spec.matrix if isinstance(spec.matrix, str) else file.locate(spec.matrix)
    feature_map = spec.feature_map and file.locate(spec.feature_map)
    label = spec.label if isinstance(spec.label, str) else spec.label.event
    options = ImportOptions(spec.samples_in, spec.id_column, feature_map, spec.rank, label)
    dataset, notes = load_dataset(matrix, [file.locate(path) for path in spec.samples], options)
    is_file = isinstance(matrix, Path) and not matrix.is_dir()
    store = (
        folder.store(dataset.attrs["fingerprint"])
        if is_file or feature_map or spec.rank
        else matrix
    )
    return Opened(dataset, store.resolve() if isinstance(store, Path) else store, notes)


def load_study(
    name: str,
    spec: DatasetSpec,
    opened: Opened,
    roles: set[str],
    matrices: Matrices,
    notes: list[str],
) -> LoadedStudy:
    """`roles` are the annotations that steps read. The matrix is added to `matrices`."""
    dataset, store, said = opened
    surveyed, table = survey(dataset), SampleTable(dataset)
    fingerprint, matrices[store] = dataset.attrs["fingerprint"], dataset
    with within(f"datasets.{name}"):
        label_names = read_labels(spec, table, said)
        label_columns = set(table.read)
        rows = _choose_rows(spec, surveyed.missing, table, label_names, said)
        classes, labels = _classes(label_names[rows])
        scale = spec.scale or surveyed.scale
        if (positive := positive_class(spec, classes, labels)) is not None:
            said.append(f"The positive class is {classes[positive]}.")
        with within("group"):
            groups = read_groups(spec, table, rows, said)
        cohorts = read_cohorts(spec, table, rows, labels, said)
        annotations = read_batches(spec, table, rows, labels, label_columns, roles)
        annotations |= read_covariates(spec, table, rows, labels, label_columns)
        technical = read_confounders(spec, table, rows, label_columns)
    cautions = tuple(mixed_sample_types(table, rows, labels, label_columns))
    columns = table.feature_columns(said)
    sizes = ", ".join(f"{c} {n}" for c, n in zip(classes, np.bincount(labels), strict=True))
    gaps = f", {share:.1%} missing" if (share := surveyed.missing[rows].mean()) else ""
    said.append(f"{len(rows):,} samples x {len(columns):,} features, {scale} scale{gaps}: {sizes}.")
    annotations |= {
        k: np.full(len(rows), v, object) for k, v in (("dataset", name), ("scale", scale))
    }
    features = names_of(dataset, "feature")[columns]
    stored = Selection(
        (Source(store, fingerprint, columns),), features, np.zeros(len(rows), int), rows
    )
    facts = matrices.facts(stored, table.ids[rows], annotations)
    if facts.shallow_samples and scale in ("counts", "linear"):
        said.append(f"Totals under a tenth of the median: {facts.shallow_samples}.")
    notes += [f"{name}: {note}" for note in said]
    study = Study(
        name,
        stored,
        table.ids[rows],
        classes,
        labels,
        positive,
        groups,
        cohorts,
        annotations,
        facts,
        technical,
        cautions,
    )
    return LoadedStudy(study, table, surveyed.scale)


def _choose_rows(
    spec: DatasetSpec, gaps: np.ndarray, table: SampleTable, labels: np.ndarray, notes: list[str]
) -> np.ndarray:
    wanted = np.ones(len(labels), bool)
    with within("where"):
        for column, allowed in spec.where.items():
            values = table.column(column)
            wanted &= np.isin(values, [find_value(a, values, f"{column} value") for a in allowed])
    chosen, reasons = np.ones(len(labels), bool), []
    for passes, why in (
        (wanted, "by where"),
        (labels != "", "with no label"),
        (gaps <= 0.5, "with most values missing"),
    ):
        if left_out := int((chosen & ~passes).sum()):
            reasons.append(f"Left out {count(left_out, 'sample')} {why}.")
        chosen &= passes
    if not chosen.any():
        raise InputError(f"no sample is left. {' '.join(reasons)}")
    notes += reasons
    rows = np.flatnonzero(chosen)
    return rows[np.argsort(table.ids[rows])]


def _classes(names: np.ndarray) -> tuple[list[str], np.ndarray]:
    classes, labels = np.unique(names, return_inverse=True)
    if len(classes) > max(len(names) / 2, MAX_RARE_CLASSES):
        raise InputError(
            f"the label has {len(classes):,} values for {len(names):,} samples "
            f"({examples(classes)}), so its classes are too small. Choose a column of classes."
        )
    return classes.tolist(), labels
