"""Validation across datasets, and the rule for when their scales clearly differ."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from ..storage.errors import InputError, unknown
from .numerics.moments import Moments
from .parts import Names
from .splits import Scheme, Split, can_train, hold_out
from .study import Study

MAX_SHIFT = 1.0  # training sds
MAX_STRETCH = 2.0
MIN_TO_ALIGN = 20


@dataclass(eq=False, kw_only=True)
class AcrossDatasets(Scheme):
    """`ids: separate` says that equal sample or group ids in two datasets are a coincidence."""

    align: Literal["auto", "none", "quantile", "zscore"] = "auto"
    ids: Literal["shared", "separate"] = "shared"

    def tested(self, datasets: np.ndarray) -> list[str]:
        raise NotImplementedError

    def study_name(self, datasets: tuple[str, ...]) -> str:
        raise NotImplementedError

    def outer(self, study: Study, seed: int) -> list[Split]:
        datasets, splits = study.annotations["dataset"], []
        for name in self.tested(datasets):
            for cohort in sorted(set(study.cohorts[datasets == name])):
                held = (datasets == name) & (study.cohorts == cohort)
                rows = np.flatnonzero(held | (datasets != name))
                fold = f"{name}/{cohort}" if cohort else name
                splits.append(hold_out(fold, study, rows, held[rows], seed))
                if not can_train(study, splits[-1]):
                    raise InputError(
                        f"without the samples and groups that are also in {fold}, fewer than two "
                        "classes are left to train on. If the datasets' equal ids mean different "
                        "people, set ids: separate."
                    )
        return splits


@dataclass(eq=False, kw_only=True)
class External(AcrossDatasets):
    name = "external"

    train: Annotated[str, BeforeValidator(str)]
    test: Annotated[Names, Field(min_length=1)]

    def combinations(self, datasets: list[str]) -> list[tuple[str, ...]]:
        for name in (name for name in (self.train, *self.test) if name not in datasets):
            raise InputError(unknown("dataset", name, datasets))
        if self.train in self.test:
            raise InputError(f"{self.train} cannot be both train and test.")
        return [(self.train, name) for name in dict.fromkeys(self.test)]

    def tested(self, datasets: np.ndarray) -> list[str]:
        return sorted(set(datasets) - {self.train})

    def study_name(self, datasets: tuple[str, ...]) -> str:
        return self.train


@dataclass(eq=False, kw_only=True)
class LeaveDatasetOut(AcrossDatasets):
    name = "leave_dataset_out"

    def combinations(self, datasets: list[str]) -> list[tuple[str, ...]]:
        if len(datasets) < 2:
            raise InputError("leave_dataset_out needs at least two datasets.")
        return [tuple(sorted(datasets))]

    def tested(self, datasets: np.ndarray) -> list[str]:
        return sorted(set(datasets))

    def study_name(self, datasets: tuple[str, ...]) -> str:
        return "+".join(datasets)


def scale_mismatch(by_class: Moments, other: Moments) -> str:
    """Describe a difference that no mix of the training classes could cause, if there is one.

    Any mix has its mean between the class means, and its sd between the least within a class and
    that of the two farthest classes. The median feature must fall well outside.
    """
    known = (by_class.n > 0).all(axis=0) & (other.n > 0) & (by_class.variance.sum(axis=0) > 0)
    if not known.any():
        return ""
    n, means, variances = (
        part[:, known] for part in (by_class.n, by_class.mean, by_class.variance)
    )
    centre = np.average(means, axis=0, weights=n)
    sd = np.sqrt(np.average(variances + (means - centre) ** 2, axis=0, weights=n))
    mean, size = other.mean[known], other.n[known]
    outside = np.maximum(means.min(axis=0) - mean, mean - means.max(axis=0)) / sd
    if np.median(outside - size**-0.5) > MAX_SHIFT:  # less the sampling error of a small set
        return f"the median feature's mean is {np.median(outside):.1f} sd beyond every class's"
    if np.median(size) >= MIN_TO_ALIGN:
        widest = np.sqrt(variances.max(axis=0) + (np.ptp(means, axis=0) / 2) ** 2)
        narrowest, own = np.sqrt(variances.min(axis=0)), np.sqrt(other.variance[known])
        if np.mean((own > MAX_STRETCH * widest) | (own * MAX_STRETCH < narrowest)) > 0.5:
            return f"the median feature's sd is {np.median(own / sd):.2g} times the training sd"
    return ""
