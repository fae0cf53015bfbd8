"""From trials to a graph whose nodes are keyed by what determines their results."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .keys import code_version, digest
from .metrics import METRICS
from .models import Ensemble, Model
from .operations.auto_keep import ChooseKeep, ReadSurvey, Survey
from .operations.base import Operation
from .operations.choosing import Criterion
from .operations.matrices import Annotate, Apply, Describe, Gather, Learn, Load
from .operations.predictions import Blend, Detail, Predict, Tune
from .splits import Split
from .steps import Select, Step
from .streaming import is_streamed
from .trials import Pipeline, Trial, needs_inner_splits

DESCRIBE = Describe()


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
    matrix: "Matrix"  # the outer split as the model gets it


@dataclass
class Plan:
    nodes: dict[str, Node] = field(default_factory=dict)  # each after its inputs
    cells: list[Cell] = field(default_factory=list)
    goals: list[Node] = field(default_factory=list)  # the results to save
    unshared_fits: int = 0  # if every candidate of every cell fitted its own pipeline

    def add(self, key: str, operation: Operation, *inputs: Node) -> Node:
        return self.nodes.setdefault(key, Node(key, operation, inputs))

    def add_goal(self, key: str, operation: Operation, *inputs: Node) -> Node:
        self.goals.append(self.add(key, operation, *inputs))
        return self.goals[-1]


class Matrix(NamedTuple):
    split: Split
    node: Node
    training_key: str  # covers the training side only: all that a step may learn from
    streamed: bool
    states: tuple[tuple[Step, Node], ...] = ()  # of the steps so far


def make_plan(trials: Iterable[Trial]) -> Plan:
    plan = Plan()
    for trial in trials:
        TrialPlanner(plan, trial).add_cells()
    return plan


class TrialPlanner:
    def __init__(self, plan: Plan, trial: Trial) -> None:
        self.plan, self.trial = plan, trial
        self.study, self.scheme = trial.evaluation.study, trial.evaluation.scheme
        self.criterion = Criterion(
            trial.evaluation.tune_by, self.study.positive, len(self.study.classes)
        )
        self.outer = self._load(trial.split)

    @cached_property
    def inner(self) -> list[Matrix]:
        splits = self.scheme.inner(self.study, self.trial.split, self.trial.seed)
        return [self._load(split) for split in splits]

    def add_cells(self) -> list[Cell]:
        cells = [cell for pipeline in self.trial.pipelines for cell in self._cells(pipeline)]
        self.plan.cells += cells
        self.plan.goals += [node for cell in cells for node in (cell.prediction, cell.description)]
        return cells

    def preprocessed(self, pipeline: Pipeline) -> tuple[Matrix, list[Matrix]]:
        outer, inner = self.outer, self.inner if pipeline.chooses else []
        for step in pipeline.steps:
            outer, inner = self._step(step, outer, inner)
        return outer, inner

    def _cells(self, pipeline: Pipeline) -> Iterator[Cell]:
        outer, inner = self.preprocessed(pipeline)
        description = self.plan.add(digest(outer.node.key, "features"), DESCRIBE, outer.node)
        outer, *inner = map(self._gathered, [outer, *inner])
        for label, candidates in pipeline.models.items():
            used = inner if needs_inner_splits(candidates) else []
            if ensembles := [model for model in candidates if isinstance(model, Ensemble)]:
                prediction = self._blend(ensembles, outer, used)
            elif used:
                prediction = self._tune(candidates, outer, used)
            else:
                prediction = self._predict(candidates[0], outer, "probabilities")
            parts = len(pipeline.steps) + (len(ensembles[0].models) if ensembles else 1)
            self.plan.unshared_fits += (len(candidates) * len(used) + 1) * parts
            yield Cell(self.trial, pipeline, label, prediction, description, outer)

    def _load(self, split: Split) -> Matrix:
        study = self.study
        train, test = (study.stored.take(rows).key() for rows in (split.train, split.test))
        known = study.labels[split.train], study.groups[split.train]
        training_key = digest(code_version(), study.classes, split.seed, train, *known)
        load = Load(study.stored, study.labels, study.groups, split)
        streamed = is_streamed(len(split.train) + len(split.test), len(study.features))
        return Matrix(
            split, self.plan.add(digest(training_key, test), load), training_key, streamed
        )

    def _step(self, step: Step, outer: Matrix, inner: list[Matrix]) -> tuple[Matrix, list[Matrix]]:
        if step.test_only:
            fitted = self._fitted(step, self.ready_for(step, outer))
            # Training rows are unchanged, so later steps share their states with unaligned cells.
            return fitted._replace(training_key=outer.training_key), inner
        outer, *inner = (self.ready_for(step, matrix) for matrix in [outer, *inner])
        if isinstance(step, Select) and step.chooses:
            return self._auto_keep(step, outer, inner)
        return self._fitted(step, outer), [self._fitted(step, matrix) for matrix in inner]

    def ready_for(self, step: Step, matrix: Matrix) -> Matrix:
        if step.copies or step.chooses:
            matrix = self._gathered(matrix)
        if not step.reads:
            return matrix
        train, test = (
            {role: self.study.annotations[role][rows] for role in step.reads}
            for rows in (matrix.split.train, matrix.split.test)
        )
        training_key = digest(matrix.training_key, *train, *train.values())
        key = digest(matrix.node.key, training_key, *test.values())
        node = self.plan.add(key, Annotate(train, test), matrix.node)
        return matrix._replace(node=node, training_key=training_key)

    def _gathered(self, matrix: Matrix) -> Matrix:
        if not matrix.streamed:
            return matrix
        node = self.plan.add(digest(matrix.node.key, "whole"), Gather(), matrix.node)
        training_key = digest(matrix.training_key, "whole")
        return matrix._replace(node=node, training_key=training_key, streamed=False)

    def _fitted(self, step: Step, matrix: Matrix, *choice: Node) -> Matrix:
        key = digest(matrix.training_key, step.identity, *(node.key for node in choice))
        state = self.plan.add(key, Learn(step, matrix.streamed), matrix.node, *choice)
        return self.applied(step, matrix, state)

    def applied(self, step: Step, matrix: Matrix, state: Node) -> Matrix:
        node = self.plan.add(digest(matrix.node.key, state.key), Apply(step), matrix.node, state)
        states = (*matrix.states, (step, state))
        return matrix._replace(node=node, training_key=state.key, states=states)

    def _auto_keep(
        self, step: Select, outer: Matrix, inner: list[Matrix]
    ) -> tuple[Matrix, list[Matrix]]:
        surveys = []
        for matrix, truth in zip(inner, self._truths(inner), strict=True):
            key = digest(matrix.node.key, step.identity, self.criterion, truth)
            surveys.append(self.plan.add(key, Survey(step, truth, self.criterion), matrix.node))
        key = digest("keep", *(survey.key for survey in surveys))
        choice = self.plan.add(key, ChooseKeep(self.criterion), *surveys)
        states = [self.plan.add(digest(s.key, key), ReadSurvey(), s, choice) for s in surveys]
        selected = [self.applied(step, *pair) for pair in zip(inner, states, strict=True)]
        return self._fitted(step, outer, choice), selected

    def _predict(self, model: Model, matrix: Matrix, detail: Detail) -> Node:
        predict = Predict(model, self.criterion.n_classes, detail)
        return self.plan.add(digest(matrix.node.key, model.identity, detail), predict, matrix.node)

    def _tune(self, candidates: Sequence[Model], outer: Matrix, inner: list[Matrix]) -> Node:
        classes_only = not METRICS[self.criterion.metric].reads_probabilities
        tries = [
            self._predict(
                model, matrix, "tuning" if model.has_shortcut(classes_only) else "probabilities"
            )
            for model in candidates
            for matrix in inner
        ]
        key = digest(outer.node.key, self.criterion, *(node.key for node in tries))
        tune = Tune(candidates, self._truths(inner), self.criterion)
        return self.plan.add(key, tune, outer.node, *tries)

    def _blend(self, candidates: list[Ensemble], outer: Matrix, inner: list[Matrix]) -> Node:
        fits = [
            self._predict(member, matrix, "curves" if matrix is outer else "probabilities")
            for ensemble in candidates
            for member in ensemble.models
            for matrix in [outer, *inner]
        ]
        identities = [ensemble.identity for ensemble in candidates]
        key = digest(identities, self.criterion, *(node.key for node in fits))
        return self.plan.add(key, Blend(candidates, self._truths(inner), self.criterion), *fits)

    def _truths(self, inner: list[Matrix]) -> list[np.ndarray]:
        return [self.study.labels[matrix.split.test] for matrix in inner]
