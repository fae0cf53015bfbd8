"""Figures that compare configurations."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...engine.metrics import METRICS
from ..results.runs import Run
from ..results.scopes import POSITION, Scope
from ..results.verdict import configuration_of, metric_name, rows_of
from . import drawing
from .drawing import BLUE, GREY, RED
from .page import Block, Canvas, Figure

TOP, MAX_ABLATIONS, MAX_MODELS = 10, 24, 7
ACROSS = ("accuracy", "balanced_accuracy", "macro_f1", "kappa", "auroc", "auprc", "brier", "ece")


def top_configurations(run: Run, scope: Scope) -> Iterator[Block]:
    if len(scope.ranking) > 1:
        caption = (
            "The top configurations with their 95% intervals, and across other metrics, where "
            "darker is better. The grey line is guessing; a red one is a sample column alone."
        )
        yield Figure("ranking", caption, partial(_ranking, run, scope))


def _ranking(run: Run, scope: Scope) -> Canvas:
    top, at = scope.ranking[:TOP], POSITION[scope.tune_by]
    height = drawing.rows_height(len(top)) + 0.6
    figure, (left, right) = drawing.panels(
        2, height=height, width=8.2, sharey=True, width_ratios=[1, 1.3]
    )
    value, low, high, _ = np.array([scope.finished[c].estimate for c in top])[:, :, at].T
    drawing.intervals(left, range(len(top)), value, low, high, color=BLUE, marker="o")
    left.axvline(scope.baseline.score, color=GREY, linestyle="--")
    for row in rows_of(run.confounders, scope).query("alarm").head(2).to_dict("records"):
        left.axvline(row[scope.tune_by], color=RED, linestyle=":")
    left.set_xlabel(metric_name(scope.tune_by))
    means = np.array([scope.finished[c].means[[POSITION[m] for m in ACROSS]] for c in top])
    merit = np.nan_to_num(means * [METRICS[m].sign for m in ACROSS])
    shade = (merit - merit.min(axis=0)) / np.maximum(np.ptp(merit, axis=0), 0.05)
    drawing.heat_map(right, 0.05 + 0.7 * shade, np.char.mod("%.2f", means))
    drawing.name_columns(right, map(metric_name, ACROSS))
    drawing.name_rows(left, (c.name for c in top), most=44)
    return figure


def ablation_plot(run: Run, scope: Scope) -> Iterator[Block]:
    rows = rows_of(run.ablations, scope).dropna(subset="low")
    rows = rows[rows["model"].isin(scope.learners[:MAX_MODELS])]
    if len(rows):
        caption = f"What each ablation changes from {scope.reference[0]}, with 95% intervals."
        yield Figure("ablations", caption, partial(_ablations, rows, scope))


def _ablations(rows: pd.DataFrame, scope: Scope) -> Canvas:
    sizes = rows["difference"].abs().groupby(rows["ablation"], sort=False).max()
    names = [name for name in sizes.index if name in sizes.nlargest(MAX_ABLATIONS).index]
    rows = rows[rows["ablation"].isin(names)]
    models = [model for model in scope.learners[:MAX_MODELS] if model in set(rows["model"])]
    figure, (axes,) = drawing.panels(height=0.9 + len(names) * (0.16 + 0.06 * len(models)))
    handles = []
    for i, model in enumerate(models):
        own = rows[rows["model"] == model]
        at = own["ablation"].map(names.index) + (i - (len(models) - 1) / 2) * 0.7 / len(models)
        spans = own["difference"], own["low"], own["high"]
        handles.append(drawing.intervals(axes, at, *spans, **drawing.dot(i)))
    for row in range(0, len(names), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f3f5f7", zorder=0)
    axes.axvline(0, color=GREY, linewidth=0.8, zorder=1)
    drawing.name_rows(axes, names)
    axes.set_xlabel(f"change in {metric_name(scope.tune_by)}")
    drawing.legend(figure, handles, models)
    return figure


def top_k_plot(run: Run, scope: Scope) -> Iterator[Block]:
    """Of the pipelines that differ from the reference only in `keep`, or by not selecting."""
    steps = scope.cells[scope.on_reference][0].pipeline["steps"]
    family = [_without_keep(steps), [step for step in steps if step["name"] != "select"]]
    rows = rows_of(run.summary, scope).dropna(subset=scope.tune_by)
    own = (scope.cells[configuration_of(row)][0].pipeline for row in rows.to_dict("records"))
    rows = rows.loc[[_without_keep(pipeline["steps"]) in family for pipeline in own]]
    rows = rows[rows["model"].isin(scope.learners[:MAX_MODELS])]
    if rows["n_features"].nunique() > 1:
        caption = "The score by the number of features kept. The rightmost may be all of them."
        yield Figure("top_k", caption, partial(_top_k, rows, scope))


def _without_keep(steps: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        step | {"settings": step["settings"] | {"keep": None}} if step["name"] == "select" else step
        for step in steps
    ]


def _top_k(rows: pd.DataFrame, scope: Scope) -> Canvas:
    figure, (axes,) = drawing.panels(height=2.8, width=6)
    models, handles = (
        [model for model in scope.learners[:MAX_MODELS] if model in set(rows["model"])],
        [],
    )
    for i, model in enumerate(models):
        means = rows[rows["model"] == model].groupby("n_features")[scope.tune_by].first()
        handles += axes.plot(means.index, means, **drawing.dot(i))
    sizes = np.unique(rows["n_features"])
    if sizes[-1] > 10 * sizes[0]:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.minorticks_off()
    axes.set(xlabel="features kept", ylabel=metric_name(scope.tune_by))
    drawing.legend(figure, handles, models)
    return figure
