"""Datasets as a sweep uses them: the chosen samples, with their classes and groups."""

from dataclasses import dataclass

import numpy as np

from .facts import Facts
from .sources import Selection


@dataclass(frozen=True, eq=False)
class Study:
    """Samples are in order of id and features in order of name, so file order is irrelevant."""

    name: str
    stored: Selection
    samples: np.ndarray
    classes: list[str]
    labels: np.ndarray  # positions in `classes`
    positive: int | None
    groups: np.ndarray  # names; a sample outside any group has one of its own
    cohorts: np.ndarray  # names; empty where there is none
    # Text that steps may ask for: "dataset", "scale", "batch", and "column:NAME" for covariates.
    annotations: dict[str, np.ndarray]
    facts: Facts
    technical: dict[str, np.ndarray]  # sample columns that may explain the label without biology
    cautions: tuple[str, ...] = ()

    @property
    def features(self) -> np.ndarray:
        return self.stored.features
