"""Join several studies into one, on the features that they share."""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ...engine.sources import Selection
from ...engine.study import Study
from ...storage.errors import InputError, examples
from ...storage.names import matching_positions
from .matrices import Matrices
from .sample_table import find_value, unified


def combine(
    name: str, studies: list[Study], share_ids: bool, matrices: Matrices, notes: list[str]
) -> Study:
    """The first study gives the features their names, and says which class is positive."""
    first = studies[0]
    columns = _shared_features(studies, notes)
    stored = Selection(
        tuple(
            replace(study.stored.sources[0], columns=study.stored.sources[0].columns[own])
            for study, own in zip(studies, columns, strict=True)
        ),
        first.features[columns[0]],
        np.arange(len(studies)).repeat([len(study.samples) for study in studies]),
        np.concatenate([study.stored.rows for study in studies]),
    )
    samples = np.concatenate([study.samples for study in studies])
    names = unified(study.classes[label] for study in studies for label in study.labels)
    classes, labels = np.unique(names, return_inverse=True)
    _require_common_classes(studies, labels, stored.source_of)
    annotations = {
        role: np.concatenate([_annotation(study, role, first) for study in studies])
        for role in first.annotations
        if all(role in study.annotations for study in studies)
    }
    positive = None
    if len(classes) == 2:
        binary = next((study for study in studies if study.positive is not None), first)
        wanted = find_value(binary.classes[binary.positive or 0], classes, "class")
        positive = classes.tolist().index(wanted)
    return Study(
        name=name,
        stored=stored,
        samples=samples,
        classes=classes.tolist(),
        labels=labels,
        positive=positive,
        groups=_groups(studies, share_ids),
        cohorts=np.concatenate([study.cohorts for study in studies]),
        annotations=annotations,
        facts=matrices.facts(stored, samples, annotations),
        technical={
            column: np.concatenate([study.technical[column] for study in studies])
            for column in first.technical
            if all(column in study.technical for study in studies)
        },
        cautions=tuple(caution for study in studies for caution in study.cautions),
    )


def _shared_features(studies: list[Study], notes: list[str]) -> list[np.ndarray]:
    positions = np.array([matching_positions(studies[0].features, s.features) for s in studies])
    shared = np.flatnonzero((positions >= 0).all(axis=0)).tolist()
    if not shared:
        sides = "; ".join(f"{study.name} has {examples(study.features)}" for study in studies)
        raise InputError(f"the datasets share no feature name: {sides}. Name the features alike.")
    left_out = ", ".join(f"{len(s.features) - len(shared):,} of {s.name}" for s in studies)
    notes.append(f"{len(shared):,} features match by name; unmatched: {left_out}.")
    return [*positions[:, shared]]


def _require_common_classes(studies: list[Study], labels: np.ndarray, study_of: np.ndarray) -> None:
    for position, study in enumerate(studies):
        if not set(labels[study_of == position]) & set(labels[study_of != position]):
            others = [name for other in studies if other is not study for name in other.classes]
            raise InputError(
                f"the classes of {study.name} ({examples(study.classes)}) are none of the others "
                f"({examples(others)}). Name them alike with label_map."
            )


def _annotation(study: Study, role: str, first: Study) -> np.ndarray:
    """Batch 1 of another matrix is another batch."""
    values = study.annotations[role]
    if (
        role == "batch"
        and study.stored.sources[0].fingerprint != first.stored.sources[0].fingerprint
    ):
        return np.array([value and f"{study.name}/{value}" for value in values], object)
    return values


def _groups(studies: list[Study], share_ids: bool) -> np.ndarray:
    """Link samples by group and by id, and name each linked set after its first member's group."""
    names = [
        [name.casefold() if share_ids else f"{s.name}/{name}" for s in studies for name in side(s)]
        for side in (lambda study: study.groups, lambda study: "s:" + study.samples)
    ]
    distinct, ends = np.unique(np.array(names, object).ravel(), return_inverse=True)
    groups, ids = ends.reshape(2, -1)
    links = coo_array((np.ones(len(ids)), (groups, ids)), shape=(len(distinct),) * 2)
    component = connected_components(links, directed=False)[1][groups]
    _, first, inverse = np.unique(component, return_index=True, return_inverse=True)
    return distinct[groups][first][inverse]
