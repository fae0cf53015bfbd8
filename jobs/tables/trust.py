"""Whether to believe the best score: the cost of picking it, and what else would give it."""

import numpy as np
import pandas as pd

from ...engine.evidence.estimates import from_draws, holm
from ...engine.metrics import METRICS, defined_mean
from ..results.saved_cells import CONFIGURATION, SCOPE
from ..results.scopes import POSITION, Scope
from .scores import METRIC_COLUMNS, metric_columns

ALARM_AUROC, ALARM_P = 0.6, 0.01


def winners_table(scopes: list[Scope]) -> pd.DataFrame:
    rows = []
    for scope in scopes:
        if winner := scope.winner:
            scored, metric = scope.finished[winner], METRICS[scope.tune_by]
            rivals = [] if scope.external else [scope.finished[c].resampled for c in scope.ranking]
            if len(rivals) > 1:
                draws = scope.bootstrap.corrected_best(metric, rivals)
                corrected, low, high, _ = map(float, from_draws(defined_mean(draws), draws))
            else:
                corrected, low, high, _ = (p[POSITION[scope.tune_by]] for p in scored.estimate)
            baseline = scope.baseline.score
            beats = low > baseline if metric.sign > 0 else high < baseline
            scores = scored.score, corrected, low, high, baseline, bool(beats)
            rows.append([*winner, scope.tune_by, max(len(rivals), 1), *scores])
    scores = ["score", "corrected", "low", "high", "baseline", "beats_baseline"]
    return pd.DataFrame(rows, columns=[*CONFIGURATION, "metric", "picked_from", *scores])


def confounders_table(scopes: list[Scope]) -> pd.DataFrame:
    """Score each technical column alone, on the same splits as the models."""
    rows = []
    for scope in scopes:
        columns = {n: c for cell in scope.folds for n, c in cell.study["technical"].items()}
        alone = [scope.by_column(name) for name in columns]
        gains = np.array([scored.means[POSITION["auroc"]] - 0.5 for scored in alone])
        draws = [
            scope.bootstrap.fold_means([METRICS["auroc"]], s.resampled)[0] - 0.5 for s in alone
        ]
        p = holm(np.where(gains > 0, from_draws(gains, np.array(draws)).p, 1)) if alone else gains
        for i in np.argsort(-gains, kind="stable"):
            name, values = list(columns.items())[i]
            row = scope.key | {"column": name, "n_values": len(set(values)), "p_holm": p[i]}
            row["alarm"] = bool(p[i] < ALARM_P and gains[i] + 0.5 >= ALARM_AUROC)
            rows.append(row | metric_columns(alone[i]))
    return pd.DataFrame(
        rows, columns=[*SCOPE, "column", "n_values", "alarm", "p_holm", *METRIC_COLUMNS]
    ).astype({"alarm": bool})
