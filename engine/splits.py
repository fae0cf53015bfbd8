"""Validation schemes. Every split keeps each group whole and the classes in proportion."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from ..storage.errors import InputError, count, examples
from .keys import derive_seed
from .parts import Part
from .study import Study

Folds = Annotated[int, Field(ge=2)]
MIN_INNER_COHORTS = 3


@dataclass(frozen=True, eq=False, slots=True)
class Split:
    name: str | int
    train: np.ndarray  # positions in the study
    test: np.ndarray
    seed: int
    dropped: int = 0  # training samples whose group is held out

    @classmethod
    def of(
        cls, name: str | int, study: Study, train: np.ndarray, test: np.ndarray, seed: int
    ) -> "Split":
        own_seed = derive_seed(seed, study.samples[train])
        return cls(name, train.astype(np.int32), test.astype(np.int32), own_seed)


def stratified_parts(
    labels: np.ndarray, groups: np.ndarray, shares: Sequence[float], seed: int
) -> np.ndarray:
    """Deal whole groups into parts of the given sizes, and give each row's part.

    Each group goes where it least raises the squared shares of its classes. Larger groups tend to
    go first, for balance, but the order is random, so that seeds give different parts.
    """
    from .kernels.dealing import deal

    group_of, n_classes = np.unique(groups, return_inverse=True)[1], labels.max() + 1
    sizes = np.bincount(group_of)
    members = np.bincount(group_of * n_classes + labels, minlength=len(sizes) * n_classes)
    members = members.reshape(-1, n_classes) / np.maximum(np.bincount(labels), 1)
    order = np.argsort(-sizes * np.random.default_rng(seed).uniform(1, 4, len(sizes)))
    return deal(members, sizes, np.array(shares, float), order)[group_of]


@dataclass(eq=False)
class Scheme(Part):
    inner_folds: Folds = 5

    def combinations(self, datasets: list[str]) -> list[tuple[str, ...]]:
        """Say which datasets make up each study."""
        return [(name,) for name in datasets]

    def outer(self, study: Study, seed: int) -> list[Split]:
        raise NotImplementedError

    def inner(self, study: Study, outer: Split, seed: int) -> list[Split]:
        """Split an outer split's training rows, for whatever has to be chosen."""
        _require_groups(study, outer.train, self.inner_folds, 1, "inner_folds")
        return _kfold(study, outer.train, self.inner_folds, seed)


@dataclass(eq=False)
class KFold(Scheme):
    name = "kfold"

    folds: Folds = 5

    def outer(self, study: Study, seed: int) -> list[Split]:
        rows = np.arange(len(study.samples))
        _require_groups(study, rows, self.folds, self.folds, "folds")
        return _kfold(study, rows, self.folds, seed)


@dataclass(eq=False)
class Holdout(Scheme):
    name = "holdout"

    test_size: Annotated[float, Field(gt=0, lt=1)] = 0.2

    def outer(self, study: Study, seed: int) -> list[Split]:
        shares = [1 - self.test_size, self.test_size]
        part = stratified_parts(study.labels, study.groups, shares, derive_seed(seed, self.name))
        train, test = np.flatnonzero(part == 0), np.flatnonzero(part == 1)
        for label, name in enumerate(study.classes):
            if label not in study.labels[train] or label not in study.labels[test]:
                raise InputError(
                    f"class {name!r} is too small to be on both sides of a holdout of "
                    f"{self.test_size}. Change test_size, or merge the class with label_map."
                )
        return [Split.of(0, study, train, test, seed)]


@dataclass(eq=False)
class LeaveCohortOut(Scheme):
    name = "cohort"

    def outer(self, study: Study, seed: int) -> list[Split]:
        if not study.cohorts.any():
            raise InputError("cohort validation needs a cohort column. Name one with cohort:.")
        rows = np.arange(len(study.samples))
        names = sorted(set(study.cohorts) - {""})
        if len(names) < 2:
            raise InputError(f"cohort validation needs two cohorts, not {examples(names) or 0}.")
        splits = [hold_out(name, study, rows, study.cohorts == name, seed) for name in names]
        for split in splits:
            if not can_train(study, split):
                raise InputError(
                    f"without cohort {split.name!r} and the groups in it, fewer than two classes "
                    "are left to train on. Choose another cohort column."
                )
        return splits

    def inner(self, study: Study, outer: Split, seed: int) -> list[Split]:
        cohorts = study.cohorts[outer.train]
        n_cohorts = len(set(cohorts) - {""})
        if n_cohorts >= MIN_INNER_COHORTS:
            n_parts = min(self.inner_folds, n_cohorts)
            same_class = np.zeros(len(cohorts), int)
            part = stratified_parts(same_class, cohorts, [1 / n_parts] * n_parts, outer.seed)
            splits = [hold_out(i, study, outer.train, part == i, seed) for i in range(n_parts)]
            mixed = any(len(set(study.labels[split.test])) > 1 for split in splits)
            if mixed and all(can_train(study, split) for split in splits):
                return splits
        return super().inner(study, outer, seed)


def _kfold(study: Study, rows: np.ndarray, folds: int, seed: int) -> list[Split]:
    shuffle = derive_seed(seed, study.samples[rows])
    part = stratified_parts(study.labels[rows], study.groups[rows], [1 / folds] * folds, shuffle)
    splits = [Split.of(i, study, rows[part != i], rows[part == i], seed) for i in range(folds)]
    if not all(can_train(study, split) for split in splits):
        raise InputError(f"too few groups hold each class for {folds} folds. Use fewer folds.")
    return splits


def hold_out(name: str | int, study: Study, rows: np.ndarray, held: np.ndarray, seed: int) -> Split:
    """A group with a held-out sample gives none of its other samples to training."""
    held_groups = set(study.groups[rows[held]])
    train = rows[[group not in held_groups for group in study.groups[rows]]]
    split = Split.of(name, study, train, rows[held], seed)
    return replace(split, dropped=int((~held).sum()) - len(train))


def can_train(study: Study, split: Split) -> bool:
    return len(split.test) > 0 and len(np.bincount(study.labels[split.train]).nonzero()[0]) > 1


def _require_groups(study: Study, rows: np.ndarray, folds: int, per_class: int, key: str) -> None:
    unit = "sample" if len(set(study.groups)) == len(study.groups) else "group"
    needs = f"too few for {folds} {key.replace('_', ' ')}"
    where = " in a training set" if len(rows) < len(study.samples) else ""
    if (n_groups := len(set(study.groups[rows]))) < folds:
        raise InputError(f"there are only {count(n_groups, unit)}{where}, {needs}. Lower {key}.")
    for label, n_groups in _groups_per_class(study, rows):
        if n_groups < per_class:
            raise InputError(
                f"class {study.classes[label]!r} has {count(n_groups, unit)}{where}, {needs}. "
                "Lower folds, merge the class with label_map, or leave it out with where."
            )


def _groups_per_class(study: Study, rows: np.ndarray) -> Iterator[tuple[int, int]]:
    labels, groups = study.labels[rows], study.groups[rows]
    return ((label, len(set(groups[labels == label]))) for label in np.unique(labels))
