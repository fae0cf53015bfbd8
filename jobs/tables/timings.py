"""Where the workers' time went."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd

from ...engine.planner import Node, Plan
from ..results.saved_cells import CONFIGURATION
from ..results.scopes import grouped


def timing_rows(plan: Plan, seconds: dict[str, float]) -> list[list[Any]]:
    """For each configuration and stage: the time that it rests on, and its fair share of that."""
    names = (
        (c.trial.evaluation.study.name, c.trial.evaluation.validation, *c.pipeline.key, c.model)
        for c in plan.cells
    )
    goals = grouped((cell.prediction for cell in plan.cells), names)
    users = Counter(node for nodes in goals.values() for node in _with_ancestors(nodes))
    rows = []
    for configuration, nodes in goals.items():
        alone, shared = dict[str, float](), dict[str, float]()
        for node in _with_ancestors(nodes):
            stage, spent = node.operation.stage, seconds.get(node.key, 0)
            alone[stage] = alone.get(stage, 0) + spent
            shared[stage] = shared.get(stage, 0) + spent / users[node]
        rows += [[*configuration, s, round(alone[s], 6), round(shared[s], 6)] for s in alone]
    return rows


def timings_table(rows: list[list[Any]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=[*CONFIGURATION, "stage", "seconds", "seconds_shared"])


def _with_ancestors(nodes: Iterable[Node], seen: dict[Node, None] | None = None) -> Iterable[Node]:
    seen = {} if seen is None else seen
    for node in nodes:
        if node not in seen:
            _with_ancestors(node.inputs, seen)
            seen[node] = None
    return seen
