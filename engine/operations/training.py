"""Train a cell's model again, as its inner splits chose it, and keep it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..classifier import Classifier
from ..keys import digest
from ..models import Model
from ..parts import Part
from ..planner import Cell, Node, Plan
from .base import Unsaved


@dataclass
class Train(Unsaved):
    own_task = True

    candidates: Sequence[Model]
    n_classes: int

    @property
    def part(self) -> Part:
        return self.candidates[0]

    def run(self, *inputs: Any) -> Classifier:
        fold, prediction = inputs
        model, blend = self.candidates[prediction.get("choice", 0)], prediction.get("blend", {})
        return Classifier.train(model, blend, fold.train, fold.seed, self.n_classes)


def plan_training(plan: Plan, cell: Cell) -> Node:
    train = Train(cell.pipeline.models[cell.model], len(cell.trial.evaluation.study.classes))
    return plan.add(digest(cell.prediction.key, "train"), train, cell.matrix.node, cell.prediction)
