"""What the planner is asked to evaluate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .models import Ensemble, Model
from .splits import Scheme, Split
from .steps import Step
from .study import Study


@dataclass(frozen=True, eq=False)
class Pipeline:
    ablation: str
    zero_scheme: str
    steps: Sequence[Step]
    models: Mapping[str, Sequence[Model]]  # by label; several candidates are tuned

    @property
    def key(self) -> tuple[str, str]:
        return self.ablation, self.zero_scheme

    @property
    def chooses(self) -> bool:
        tunes = any(map(needs_inner_splits, self.models.values()))
        return tunes or any(step.chooses for step in self.steps)


def needs_inner_splits(candidates: Sequence[Model]) -> bool:
    return len(candidates) > 1 or (isinstance(candidates[0], Ensemble) and candidates[0].learns)


def reference_pipeline(pipelines: Sequence[Pipeline]) -> Pipeline:
    """The one that the others are measured from: the ablation `full`, or else the first."""
    return min(pipelines, key=lambda pipeline: pipeline.ablation != "full")


@dataclass(frozen=True, eq=False)
class Evaluation:
    study: Study
    validation: str
    scheme: Scheme
    tune_by: str


@dataclass(frozen=True, eq=False, slots=True)
class Trial:
    """One outer split, with the pipelines as they apply to it."""

    evaluation: Evaluation
    seed: int
    split: Split
    pipelines: Sequence[Pipeline]

    def on_all_rows(self) -> "Trial":
        """Train on everything. Steps need some test row, so the first stands in."""
        study = self.evaluation.study
        rows = np.arange(len(study.samples))
        return replace(self, split=Split.of("all", study, rows, rows[:1], self.seed))
