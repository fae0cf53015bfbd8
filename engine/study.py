"""A dataset as a sweep uses it: the chosen samples, with their classes and groups."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .facts import Facts
from .scale import Scale


@dataclass(frozen=True, eq=False)
class Study:
    """Samples are in order of id and features in order of name, so file order is irrelevant."""

    name: str
    store: Path
    fingerprint: str
    rows: np.ndarray  # of the store, one for each sample
    columns: np.ndarray  # of the store, one for each feature
    samples: np.ndarray
    features: np.ndarray
    classes: list[str]
    labels: np.ndarray  # positions in `classes`
    positive: int | None
    groups: np.ndarray  # names; a sample outside any group has one of its own
    cohorts: np.ndarray | None  # names; empty where unknown
    scale: Scale
    facts: Facts
