"""A row for each cell, and a row for each configuration."""

from typing import Any

import numpy as np
import pandas as pd

from ...engine.metrics import METRICS
from ..results.saved_cells import CONFIGURATION, Configuration, SavedCell
from ..results.scopes import Scope, Scored

SPREAD = ("", "_sd", "_low", "_high", "_folds")
METRIC_COLUMNS = [name + suffix for name in METRICS for suffix in SPREAD]


def scores_table(cells: list[SavedCell], scopes: list[Scope]) -> pd.DataFrame:
    columns: dict[str, Any] = {
        name: [cell.configuration[i] for cell in cells] for i, name in enumerate(CONFIGURATION)
    }
    columns |= {name: [cell.split[name] for cell in cells] for name in ("seed", "fold")}
    columns |= {name: [getattr(cell, name) for cell in cells] for name in ("status", "error")}
    columns |= {f"n_{side}": [len(c.split[side]) for c in cells] for side in ("train", "test")}
    columns["n_features"] = pd.Series([_n_features(cell) for cell in cells]).astype("Int64")
    scores = {c: iter(own.T) for scope in scopes for c, own in scope.scores.items()}
    table = np.fromiter((next(scores[c.configuration]) for c in cells), (float, len(METRICS)))
    columns |= dict(zip(METRICS, table.T, strict=True))
    columns["majority_rate"] = [_majority_rate(cell) for cell in cells]
    columns |= {n: [(c.result or {}).get(n, "") for c in cells] for n in ("chosen", "warning")}
    return pd.DataFrame(columns)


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
