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

MAX_SAMPLES = 1000


class PlannedMap(NamedTuple):
    study: Study
    rows: np.ndarray
    keys: dict[str, str]  # by title


def drawn_rows(n_samples: int, n_features: int) -> np.ndarray:
    """The samples that pictures show: all of them, or as many as are quick to draw."""
    most = min(MAX_SAMPLES, max(MAX_HELD // n_features, 20))
    return np.sort(np.random.default_rng(0).permutation(n_samples)[:most])


def plan_sample_maps(plan: Plan, study: Study, pipeline: Pipeline) -> PlannedMap:
    steps = list(takewhile(lambda s: not (s.reads_labels or isinstance(s, PCA)), pipeline.steps))
    uncorrected = [step for step in steps if not isinstance(step, ComBat)]
    variants = {"before ComBat": uncorrected, "after ComBat": steps}
    rows, keys = drawn_rows(len(study.samples), len(study.features)), {}
    stored = study.stored.take(rows)
    for title, used in ({"": steps} if steps == uncorrected else variants).items():
        read = {role: study.annotations[role][rows] for step in used for role in step.reads}
        keys[title] = digest(
            code_version(), stored.key(), [step.identity for step in used], *read.values()
        )
        plan.goals.append(plan.add(keys[title], SampleMap(stored, read, used)))
    return PlannedMap(study, rows, keys)
