"""Is the score chance, and how much would a leak have added?"""

import os
from typing import Any, Unpack

import numpy as np
import pandas as pd
from distributed import Client

from ...engine.audit import LeakyPlanner, permuted, resplit, ungrouped
from ...engine.metrics import METRICS, Predictions, defined_mean
from ...engine.planner import Cell, Plan, TrialPlanner
from ...engine.trials import Trial
from ...storage.analyses import Analysis
from ...storage.errors import InputError
from ...storage.results import Results
from .following_up import Options, following_up

MAX_PERMUTATIONS = 10_000


def audit(
    run: str | os.PathLike[str],
    client: Client | None = None,
    *,
    permutations: int = 99,
    **options: Unpack[Options],
) -> Analysis:
    """Rerun one configuration on permuted labels and with deliberate leaks, with its first seed."""
    if not 1 <= permutations <= MAX_PERMUTATIONS:
        raise InputError(f"The number of permutations should be from 1 to {MAX_PERMUTATIONS:,}.")
    with following_up(run, client, options) as follow:
        plan, trials, metric = Plan(), follow.trials, follow.scope.tune_by
        # A validation on several test sets has a study for each.
        firsts = list({trial.evaluation.study: trial for trial in reversed(trials)}.values())

        def planned(some: list[Trial], planner: type[TrialPlanner] = TrialPlanner) -> list[Cell]:
            return [cell for trial in some for cell in planner(plan, trial).add_cells()]

        honest, leaks = planned(trials), {}
        if trials[0].pipelines[0].steps and not follow.scope.external:
            leaks["steps fitted on all rows"] = planned(trials, LeakyPlanner)
        groups = trials[0].evaluation.study.groups
        if len(set(groups)) < len(groups):
            loose = [
                t for first in firsts for t in resplit(first, ungrouped(first.evaluation.study))
            ]
            leaks["groups ignored"] = planned(loose)
            if len(leaks) > 1:
                leaks["both"] = planned(loose, LeakyPlanner)
        shuffled = [
            planned([t for f in firsts for t in resplit(f, permuted(f.evaluation.study, i))])
            for i in range(permutations)
        ]
        follow.finish(plan, f"{permutations:,} permutations, {len(leaks)} leaks")

        results = follow.run.folder.results
        score = _score(honest, results)
        null = np.array([_score(cells, results) for cells in shuffled])
        as_good = int(np.sum(METRICS[metric].sign * (null - score) > -1e-12))
        rows: list[tuple[Any, ...]] = [
            ("honest", False, score, 0.0, (as_good + 1) / (permutations + 1))
        ]
        rows.append(("labels permuted", False, np.nanmean(null), np.nanmean(null) - score, np.nan))
        for name, cells in leaks.items():
            leaked = _score(cells, results)
            rows.append((f"LEAK: {name}", True, leaked, leaked - score, np.nan))
        table = pd.DataFrame(rows, columns=["check", "leaks", "score", "difference", "p"])
        table.insert(2, "metric", metric)
        tables = {"audit": table, "permutations": pd.DataFrame({"score": null})}
        return follow.run.add_analysis("audit", follow.configuration, {}, tables)


def _score(cells: list[Cell], results: Results) -> float:
    scores = []
    for cell in cells:
        study, metric = cell.trial.evaluation.study, METRICS[cell.trial.evaluation.tune_by]
        truth = study.labels[cell.trial.split.test]
        probabilities = results[cell.prediction.key]["probabilities"]
        scores.append(metric.score(Predictions(truth, probabilities, study.positive)))
    return float(defined_mean(np.array(scores)))
