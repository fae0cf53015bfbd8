"""The nodes that `explain` adds to a plan."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...storage.blocks import block_slices
from ...storage.results import Result
from ..keys import code_version, digest
from ..operations.base import Operation
from ..operations.training import plan_training
from ..planner import Cell, Node, Plan
from ..sample_maps import drawn_rows
from ..sources import Selection
from ..study import Study
from .effects import rank_effects
from .lime import lime_weights
from .players import Players
from .shap_values import shap_values

ROWS_PER_TASK = 64
MAX_SAVED_FEATURES = 2000
MAX_RANKED_VALUES = 2**26


@dataclass
class Shap(Operation):
    own_task = True

    rows: slice  # of the fold's test rows

    def run(self, *inputs: Any) -> Result:
        fold, classifier = inputs
        rows = fold.test.values[self.rows]
        found = shap_values(classifier, fold.train, rows, fold.seed)
        order = np.argsort(-np.abs(found.values).sum(axis=(0, 2)), kind="stable")
        kept, dropped = np.split(order, [MAX_SAVED_FEATURES])
        return {
            "features": fold.test.features[found.columns[kept]].tolist(),
            "values": found.values[:, kept].astype(np.float32),
            "inputs": rows[:, found.columns[kept]].astype(np.float32),
            "rest": found.rest + found.values[:, dropped].sum(axis=1),
        } | {name: getattr(found, name) for name in ("base", "unit", "method")}


@dataclass
class Lime(Operation):
    own_task = True

    row: int

    def run(self, *inputs: Any) -> Result:
        fold, classifier = inputs
        players = Players(classifier, fold.train)
        weights = lime_weights(players, fold.test.values[self.row], fold.seed)
        return {"features": fold.test.features[players.columns].tolist(), "weights": weights}


@dataclass
class Effects(Operation):
    stored: Selection
    labels: np.ndarray
    groups: np.ndarray
    as_shares: bool

    def run(self, *inputs: Any) -> Result:
        values = self.stored.read()
        if self.as_shares:
            values /= np.maximum(np.nansum(values, axis=1, keepdims=True), 1e-30)
        # A patient's samples of one class are one observation.
        units, found = [self.labels, self.groups], []
        for columns in block_slices(values.shape[1], len(values)):
            means = pd.DataFrame(values[:, columns]).groupby(units).mean()
            found.append(rank_effects(means.to_numpy(), means.index.get_level_values(0).to_numpy()))
        return dict(
            zip(("effect", "p"), map(np.concatenate, zip(*found, strict=True)), strict=True)
        )


def plan_shap(plan: Plan, cell: Cell) -> list[tuple[np.ndarray, Node]]:
    """Give each node with the samples that it explains."""
    trained, test = plan_training(plan, cell), cell.trial.split.test
    parts = [slice(start, start + ROWS_PER_TASK) for start in range(0, len(test), ROWS_PER_TASK)]
    return [
        (
            test[rows],
            plan.add_goal(digest(trained.key, rows), Shap(rows), cell.matrix.node, trained),
        )
        for rows in parts
    ]


def plan_lime(plan: Plan, cell: Cell, row: int) -> Node:
    trained = plan_training(plan, cell)
    return plan.add_goal(digest(trained.key, "lime", row), Lime(row), cell.matrix.node, trained)


def plan_effects(plan: Plan, study: Study, rows: np.ndarray, as_shares: bool) -> Node:
    rows = rows[drawn_rows(len(rows), MAX_RANKED_VALUES // len(study.features))]
    stored, labels, groups = study.stored.take(rows), study.labels[rows], study.groups[rows]
    key = digest(code_version(), stored.key(), labels, groups, as_shares)
    return plan.add_goal(key, Effects(stored, labels, groups, as_shares))
