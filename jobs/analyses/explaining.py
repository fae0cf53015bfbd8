"""`explain`: SHAP and LIME on the held-out samples of each fold."""

import os
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, Unpack

import numpy as np
import pandas as pd
from distributed import Client

from ...engine.explaining.operations import plan_lime, plan_shap
from ...engine.planner import Cell, Plan, TrialPlanner
from ...storage.analyses import Analysis
from ...storage.errors import InputError, unknown
from ..tables.attributions import Explained, lime_table, shap_table, shown_values, waterfalls
from .biomarkers import biomarker_table, plan_own_effects
from .following_up import FollowUp, Options, following_up

LIME_SAMPLES = 20
MAX_CHOSEN = 20


def explain(
    run: str | os.PathLike[str],
    client: Client | None = None,
    *,
    samples: Sequence[str] = (),
    **options: Unpack[Options],
) -> Analysis:
    """Find the features that drive one configuration. `samples` are also explained one by one."""
    with following_up(run, client, options) as follow:
        about, tables = explanation(follow, samples)
        return follow.run.add_analysis("explain", follow.configuration, about, tables)


def explanation(
    follow: FollowUp, samples: Sequence[str] = ()
) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    plan = Plan()
    cells = [cell for trial in follow.trials for cell in TrialPlanner(plan, trial).add_cells()]
    if isinstance(samples, str) or len(samples) > MAX_CHOSEN:
        raise InputError(f"The samples should be a list of at most {MAX_CHOSEN} ids.")
    held_out = _held_out(cells)
    chosen = [_find(sample, held_out) for sample in dict.fromkeys(samples)]
    shap_nodes = [(cell, *part) for cell in cells for part in plan_shap(plan, cell)]
    lime_nodes = {
        s: plan_lime(plan, *held_out[s]) for s in [*chosen, *_some_of_each_class(held_out)]
    }
    effects = plan_own_effects(plan, follow)
    follow.finish(plan, f"Explaining {len(held_out):,} samples")

    results = follow.run.folder.results
    parts = [Explained(c.trial.evaluation.study, rows, results[n.key]) for c, rows, n in shap_nodes]
    predicted = {}
    for sample in lime_nodes:
        cell, row = held_out[sample]
        label = int(results[cell.prediction.key]["probabilities"][row].argmax())
        predicted[sample] = label, cell.trial.evaluation.study.classes[label]
    shap = shap_table(parts)
    lime = lime_table({sample: results[node.key] for sample, node in lime_nodes.items()}, predicted)
    biomarkers = _with_attributions(biomarker_table(follow, effects), shap, lime)
    study = parts[0].study
    classes = study.classes if study.positive is None else [study.classes[study.positive]]
    tables = {"shap": shap, "lime": lime, "biomarkers": biomarkers}
    tables["shap_values"] = shown_values(parts, shap, classes)
    tables["waterfalls"] = waterfalls(parts, {sample: predicted[sample][0] for sample in chosen})
    about = {name: parts[0].found[name] for name in ("unit", "method")}
    return about | {"n_samples": len(held_out), "classes": classes, "samples": chosen}, tables


def _held_out(cells: list[Cell]) -> dict[str, tuple[Cell, int]]:
    """By sample id, its cell and its place among the test rows."""
    return {
        str(cell.trial.evaluation.study.samples[sample]): (cell, row)
        for cell in cells
        for row, sample in enumerate(cell.trial.split.test)
    }


def _find(sample: str, held_out: dict[str, Any]) -> str:
    alike = [name for name in held_out if name.casefold() == sample.strip().casefold()]
    if sample in held_out or len(alike) == 1:
        return sample if sample in held_out else alike[0]
    raise InputError(unknown("held-out sample", sample, held_out))


def _some_of_each_class(held_out: dict[str, tuple[Cell, int]]) -> list[str]:
    by_class: dict[int, list[str]] = {}
    for sample in np.random.default_rng(0).permutation(np.array(sorted(held_out), object)):
        cell, row = held_out[sample]
        label = cell.trial.evaluation.study.labels[cell.trial.split.test[row]]
        by_class.setdefault(int(label), []).append(sample)
    return [s for turn in zip_longest(*by_class.values()) for s in turn if s][:LIME_SAMPLES]


def _with_attributions(table: pd.DataFrame, shap: pd.DataFrame, lime: pd.DataFrame) -> pd.DataFrame:
    strength = lime["weight"].abs().groupby(lime["feature"]).sum() / lime["sample"].nunique()
    table.insert(
        3, "mean_abs_shap", table["feature"].map(shap.groupby("feature")["mean_abs_shap"].mean())
    )
    table.insert(4, "mean_abs_lime", table["feature"].map(strength))
    if table["mean_rank"].notna().any():
        return table
    return table.sort_values("mean_abs_shap", ascending=False, kind="stable", ignore_index=True)
