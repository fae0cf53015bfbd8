"""What the planner is asked to evaluate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .models import Model
from .splits import Scheme, Split
from .steps import Step
from .study import Study


@dataclass(frozen=True, eq=False)
class Pipeline:
    ablation: str
    zero_scheme: str
    steps: Sequence[Step]
    models: Mapping[str, Sequence[Model]]  # by label; several candidates are tuned


@dataclass(frozen=True, eq=False)
class Evaluation:
    study: Study
    validation: str
    scheme: Scheme
    tune_by: str


@dataclass(frozen=True, eq=False)
class Trial:
    """One outer split, with the pipelines as they apply to it."""

    evaluation: Evaluation
    seed: int
    split: Split
    pipelines: Sequence[Pipeline]
