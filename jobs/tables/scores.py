"""A row for each cell, and a row for each configuration."""

from typing import Any

import numpy as np
import pandas as pd

from ...engine.metrics import METRICS
from ..saved_cells import CONFIGURATION, KEY, Configuration, SavedCell
from ..scopes import Scope, Scored

SPREAD = ("", "_sd", "_low", "_high", "_folds")
METRIC_COLUMNS = [name + suffix for name in METRICS for suffix in SPREAD]


def scores_table(cells: list[SavedCell]) -> pd.DataFrame:
    def details(cell: SavedCell) -> tuple[Any, ...]:
        sizes = len(cell.split["train"]), len(cell.split["test"]), _n_features(cell)
        said = ((cell.result or {}).get(name, "") for name in ("chosen", "warning"))
        return *cell.key.values(), cell.status, cell.error, *sizes, _majority_rate(cell), *said

    before = [*KEY, "status", "error", "n_train", "n_test", "n_features"]
    after = ["majority_rate", "chosen", "warning"]
    table = pd.DataFrame(map(details, cells), columns=before + after)
    undone = np.full(len(METRICS), np.nan)
    table[list(METRICS)] = np.array([cell.scores if cell.result else undone for cell in cells])
    return table[[*before, *METRICS, *after]].astype({"n_features": "Int64"})


def summary_table(scopes: list[Scope]) -> pd.DataFrame:
    """Give means with sd and 95% intervals, best first within each scope."""
    rows = []
    for scope in scopes:
        ranks = {} if scope.external else {c: i for i, c in enumerate(scope.ranking, start=1)}
        rows += [_summary(scope, c, ranks.get(c)) for c in dict.fromkeys([*ranks, *scope.cells])]
    counts = ["tune_by", "rank", "n_cells", "n_failed", "n_features"]
    columns = [*CONFIGURATION, *counts, "majority_rate", "pooled_accuracy", *METRIC_COLUMNS]
    return pd.DataFrame(rows, columns=columns).astype({"rank": "Int64"})


def metric_columns(scored: Scored) -> dict[str, float]:
    scores, estimate = np.ma.masked_invalid(scored.scores), scored.estimate
    sd = np.ma.filled(scores.std(axis=1, ddof=1), np.nan)
    spread = np.array([scored.means, sd, estimate.low, estimate.high, scores.count(axis=1)])
    return dict(zip(METRIC_COLUMNS, spread.T.ravel().tolist(), strict=True))


def _summary(scope: Scope, configuration: Configuration, rank: int | None) -> dict[str, Any]:
    cells = scope.cells[configuration]
    row = configuration._asdict() | {"tune_by": scope.tune_by, "rank": rank, "n_cells": len(cells)}
    row["n_failed"] = sum(cell.status == "failed" for cell in cells)
    if scored := scope.finished.get(configuration):
        row["n_features"] = np.mean([_n_features(cell) for cell in cells])
        row["majority_rate"] = np.mean([_majority_rate(cell) for cell in cells])
        row["pooled_accuracy"] = np.concatenate(
            [p.predicted == p.truth for p in scored.folds]
        ).mean()
        row |= metric_columns(scored)
    return row


def _n_features(cell: SavedCell) -> float:
    return len(cell.description["features"]) if cell.description else np.nan


def _majority_rate(cell: SavedCell) -> float:
    truth = cell.study["labels"][cell.split["test"]]
    return np.bincount(truth).max() / len(truth)
