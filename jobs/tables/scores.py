"""A row for each cell, and a row for each configuration."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ...engine.metrics import METRICS
from ..saved_cells import CONFIGURATION, KEY, SCOPE, SavedCell


def scores_table(cells: list[SavedCell]) -> pd.DataFrame:
    rows = []
    for cell in cells:
        row = cell.key | {"status": cell.status, "error": cell.error}
        row |= {f"n_{side}": len(cell.split[side]) for side in ("train", "test")}
        if cell.description:
            row["n_features"] = len(cell.description["features"])
        if cell.result:
            predictions = cell.predictions
            row |= {name: metric.score(predictions) for name, metric in METRICS.items()}
            row["majority_rate"] = predictions.support.max() / len(predictions.truth)
            row |= {name: cell.result.get(name, "") for name in ("chosen", "warning")}
        rows.append(row)
    counts = ["status", "error", "n_train", "n_test", "n_features"]
    columns = [*KEY, *counts, *METRICS, "majority_rate", "chosen", "warning"]
    return pd.DataFrame(rows, columns=columns).astype({"n_features": "Int64"})


def summary_table(
    scores: pd.DataFrame, splits: dict[tuple[Any, ...], dict[str, Any]]
) -> pd.DataFrame:
    """Give means with sd and 95% intervals, best first within each dataset and validation.

    A configuration with an unfinished cell has no means: they would cover fewer folds than others.
    External scores get no rank: picking on them would leave nothing to test the pick. Nor do
    they get this interval, since every seed tests the same samples.
    `splits` holds one split of each dataset and validation.
    """
    scores = scores.assign(
        n_failed=scores["status"] == "failed",
        n_ok=scores["status"] == "ok",
        hits=scores["accuracy"] * scores["n_test"],
    )
    groups = scores.groupby(CONFIGURATION, sort=False)
    totals = groups[["n_ok", "n_failed", "n_train", "n_test", "hits"]].sum()
    complete = totals["n_ok"] == groups.size()
    measures = groups[[*METRICS, "n_features", "majority_rate"]]
    mean, sd, n = measures.mean().astype(float), measures.std(), measures.count()
    columns = {"n_features": mean["n_features"], "majority_rate": mean["majority_rate"]}
    columns["pooled_accuracy"] = totals["hits"] / totals["n_test"]
    for name, metric in METRICS.items():
        # Folds share training rows, so the plain standard error is too small (Nadeau and Bengio).
        error = sd[name] * np.sqrt(1 / n[name] + totals["n_test"] / totals["n_train"])
        margin = stdtrit(n[name] - 1, 0.975) * error
        columns |= {
            name: mean[name],
            f"{name}_sd": sd[name],
            f"{name}_low": (mean[name] - margin).clip(*metric.limits),
            f"{name}_high": (mean[name] + margin).clip(*metric.limits),
            f"{name}_folds": n[name],
        }
    values = pd.DataFrame(columns).where(complete, axis=0)
    summary = pd.concat([groups.size().rename("n_cells"), totals["n_failed"], values], axis=1)
    ranked = []
    for scope, part in summary.reset_index().groupby(SCOPE, sort=False):
        metric = splits[scope]["tune_by"]
        merit = (METRICS[metric].sign * part[metric]).round(12)
        if splits[scope]["external"]:
            merit = merit * np.nan
            part[[f"{name}_{end}" for name in METRICS for end in ("low", "high")]] = np.nan
        rank = merit.rank(ascending=False, method="first").astype("Int64")
        part.insert(len(CONFIGURATION), "rank", rank)
        part.insert(len(CONFIGURATION), "tune_by", metric)
        ranked.append(part.sort_values("rank", kind="stable"))
    return pd.concat(ranked, ignore_index=True)
