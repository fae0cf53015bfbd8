"""Train a configuration on all samples, and give everything that it learned."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..keys import digest
from ..operations.base import Unsaved
from ..operations.training import plan_training
from ..planner import Cell, Node, Plan
from ..steps import Step
from .encoding import encode_part, encode_state


@dataclass
class Freeze(Unsaved):
    """The inputs are the last matrix, the classifier, and each step's state."""

    is_returned = True

    steps: Sequence[Step]

    def run(self, *inputs: Any) -> dict[str, Any]:
        fold, classifier, *states = inputs
        steps = zip(self.steps, states, strict=True)
        return {
            "steps": [encode_part(step) | {"state": encode_state(state)} for step, state in steps],
            "model_features": fold.train.features.tolist(),
            "model": encode_part(classifier.model),
            "states": [encode_state(state) for state in classifier.states],
            "blend": classifier.blend,
        }


def plan_freezing(plan: Plan, cell: Cell) -> Node:
    trained, states = plan_training(plan, cell), cell.matrix.states
    freeze, inputs = Freeze([step for step, _ in states]), [node for _, node in states]
    return plan.add_goal(digest(trained.key, "freeze"), freeze, cell.matrix.node, trained, *inputs)
