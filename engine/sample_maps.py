"""Plan the report's pictures of the samples, before and after batch correction."""

from itertools import takewhile
from typing import NamedTuple

import numpy as np

from .keys import code_version, digest
from .operations.sample_map import SampleMap
from .planner import Plan
from .steps import PCA, ComBat
from .streaming import MAX_HELD
from .study import Study
from .trials import Pipeline

MIN_SAMPLES, MAX_SAMPLES = 20, 1000


class PlannedMap(NamedTuple):
    study: Study
    rows: np.ndarray
    keys: dict[str, str]  # by title


def drawn_rows(n_samples: int, most: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(n_samples)[: max(most, MIN_SAMPLES)])


def pictured_rows(n_samples: int, n_features: int) -> np.ndarray:
    """All samples, or as many as are quick to draw."""
    return drawn_rows(n_samples, min(MAX_SAMPLES, MAX_HELD // n_features))


def plan_sample_maps(plan: Plan, study: Study, pipeline: Pipeline) -> PlannedMap:
    steps = list(takewhile(lambda s: not (s.reads_labels or isinstance(s, PCA)), pipeline.steps))
    uncorrected = [step for step in steps if not isinstance(step, ComBat)]
    variants = {"before ComBat": uncorrected, "after ComBat": steps}
    rows, keys = pictured_rows(len(study.samples), len(study.features)), {}
    stored = study.stored.take(rows)
    for title, used in ({"": steps} if steps == uncorrected else variants).items():
        read = {role: study.annotations[role][rows] for step in used for role in step.reads}
        keys[title] = digest(
            code_version(), stored.key(), [step.identity for step in used], *read.values()
        )
        plan.add_goal(keys[title], SampleMap(stored, read, used))
    return PlannedMap(study, rows, keys)
