"""From a sweep to a graph whose nodes are keyed by what determines their results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from .keys import code_version, digest
from .metrics import METRICS
from .models import Model
from .operations import Apply, Describe, Learn, Load, Operation, Predict, Tune
from .parts import Part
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
    """One outer split of one evaluation."""

    evaluation: Evaluation
    seed: int
    split: Split


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    key: str
    operation: Operation
    inputs: "tuple[Node, ...]"


class Cell(NamedTuple):
    trial: Trial
    pipeline: Pipeline
    model: str
    prediction: Node
    description: Node


@dataclass
class Plan:
    nodes: dict[str, Node] = field(default_factory=dict)  # each after its inputs
    cells: list[Cell] = field(default_factory=list)
    unshared_fits: int = 0  # if every candidate of every cell fitted its own pipeline


class _Matrix(NamedTuple):
    node: Node
    training_key: str  # covers the training side only: all that a step may learn from


def make_plan(
    evaluations: Sequence[Evaluation], pipelines: Sequence[Pipeline], seeds: Sequence[int]
) -> Plan:
    builder = _Builder()
    for evaluation in evaluations:
        for seed in seeds:
            for split in evaluation.scheme.outer(evaluation.study, seed):
                builder.add_trial(Trial(evaluation, seed, split), pipelines)
    return builder.plan


class _Builder:
    def __init__(self) -> None:
        self.plan = Plan()
        self._signature = cache(Part.signature)
        self._identity = cache(lambda study: digest(study.fingerprint, study.columns))
        self._loaded = cache(self._load)

    def add_trial(self, trial: Trial, pipelines: Sequence[Pipeline]) -> None:
        study, scheme = trial.evaluation.study, trial.evaluation.scheme
        inner_splits = cache(lambda: scheme.inner(study, trial.split, trial.seed))
        for pipeline in pipelines:
            outer = self._prepare(study, trial.split, pipeline.steps)
            description = self._node(digest(outer.key, "features"), Describe(), outer)
            inner: dict[Split, Node] = {}
            if any(len(candidates) > 1 for candidates in pipeline.models.values()):
                inner = {s: self._prepare(study, s, pipeline.steps) for s in inner_splits()}
            for label, candidates in pipeline.models.items():
                if len(candidates) == 1:
                    prediction, fits = self._predict(outer, candidates[0], study), 1
                else:
                    prediction = self._tune(outer, inner, candidates, trial.evaluation)
                    fits = len(candidates) * len(inner) + 1
                self.plan.unshared_fits += fits * (len(pipeline.steps) + 1)
                self.plan.cells.append(Cell(trial, pipeline, label, prediction, description))

    def _node(self, key: str, operation: Operation, *inputs: Node) -> Node:
        return self.plan.nodes.setdefault(key, Node(key, operation, inputs))

    def _load(self, study: Study, split: Split) -> _Matrix:
        annotations = {"label": study.labels[split.train], "group": study.groups[split.train]}
        train, test = study.rows[split.train], study.rows[split.test]
        training_key = digest(
            code_version(),
            self._identity(study),
            study.classes,
            split.seed,
            train,
            *annotations.values(),
        )
        load = Load(
            study.store, train, test, study.columns, study.features, annotations, split.seed
        )
        return _Matrix(self._node(digest(training_key, test), load), training_key)

    def _prepare(self, study: Study, split: Split, steps: Sequence[Step]) -> Node:
        matrix, training_key = self._loaded(study, split)
        for step in steps:
            training_key = digest(training_key, self._signature(step))
            state = self._node(training_key, Learn(step), matrix)
            matrix = self._node(digest(matrix.key, state.key), Apply(step), matrix, state)
        return matrix

    def _predict(self, matrix: Node, model: Model, study: Study, calibrated: bool = True) -> Node:
        calibrated = calibrated or not model.calibrates
        key = digest(matrix.key, self._signature(model), calibrated)
        return self._node(key, Predict(model, len(study.classes), calibrated), matrix)

    def _tune(
        self,
        outer: Node,
        inner: Mapping[Split, Node],
        candidates: Sequence[Model],
        evaluation: Evaluation,
    ) -> Node:
        study, metric = evaluation.study, evaluation.tune_by
        trials = [
            self._predict(matrix, candidate, study, METRICS[metric].reads_probabilities)
            for candidate in candidates
            for matrix in inner.values()
        ]
        truths = [study.labels[split.test] for split in inner]
        key = digest(outer.key, metric, study.positive, *(trial.key for trial in trials))
        tune = Tune(candidates, len(study.classes), truths, metric, study.positive)
        return self._node(key, tune, outer, *trials)
