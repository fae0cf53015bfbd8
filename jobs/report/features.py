"""Which features were chosen, how steadily, and what each step left."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, linkage

from ...engine.data import Data
from ...engine.sample_maps import pictured_rows
from ...engine.steps.selection.anova import f_statistics
from ...storage.errors import InputError
from ..results.runs import Run
from ..results.scopes import Scope
from ..results.verdict import rows_of
from . import drawing
from .comparing import headed
from .page import Block, Canvas, Figure, Table

TOP, LISTED = 20, 100


def chosen_features(run: Run, scope: Scope) -> Iterator[Block]:
    if not (featured := scope.featured):
        return
    if rows_of(run.stability, featured).empty and len(rows_of(run.stability, scope.on_reference)):
        featured = scope.on_reference  # the winner selects nothing
    features = rows_of(run.features, featured)
    if is_ranked := features["mean_rank"].notna().any():
        rows = headed(features[["feature", "frequency", "mean_rank"]].head(LISTED))
        caption = f"The features of {featured.ablation}, by the share of folds that chose them."
        yield Table(caption, rows, "features.csv")
    if len(stability := rows_of(run.stability, scope).dropna(subset="nogueira")):
        names = {"nogueira": "Nogueira's index", "jaccard_with_half_min": "jaccard with half-min"}
        rows = stability.drop(columns=[*scope.key, "n_offered"]).dropna(axis=1, how="all")
        caption = "How alike the folds' choices are. Nogueira's index is 0 for random, 1 for equal."
        yield Table(caption, headed(rows.rename(columns=names)), "stability.csv")
    if not scope.external:
        yield from _co_occurrence(run, scope, features["feature"], bool(is_ranked))


def _co_occurrence(run: Run, scope: Scope, names: pd.Series, is_ranked: bool) -> Iterator[Block]:
    study = scope.folds[0].study
    rows = pictured_rows(len(study["samples"]), study["n_features"])
    try:
        values = run.folder.values(scope.dataset, study["samples"][rows])
    except InputError:
        yield "The matrix is no longer where it was, so its features' co-occurrence is not drawn."
        return
    if run.manifest["datasets"][scope.dataset]["scale"] == "counts":
        values = values.div(values.sum(axis=1), axis=0)  # or depth would correlate everything
    values = values[names[names.isin(values.columns)].head(2 * TOP if is_ranked else len(names))]
    values = values.loc[:, values.max() > values.min()]
    if not is_ranked:
        data = Data(values.to_numpy(), values.columns.to_numpy(), {"label": study["labels"][rows]})
        values = values.iloc[:, np.argsort(-f_statistics(data))]
    if values.shape[1] > 2:
        correlations = values.iloc[:, :TOP].corr("spearman").fillna(0)
        how = "most often chosen features" if is_ranked else "features that differ most by class"
        caption = f"Co-occurrence: Spearman's correlation between the {how}, in the input."
        yield Figure("co_occurrence", caption, partial(_correlations, correlations))


def _correlations(correlations: pd.DataFrame) -> Canvas:
    order = leaves_list(
        linkage(1 - correlations.to_numpy()[np.triu_indices(len(correlations), 1)], "average")
    )
    correlations = correlations.take(order).take(order, axis=1)
    figure, (axes,) = drawing.panels(height=4.6, width=6.2)
    mesh = drawing.heat_map(axes, correlations.to_numpy(), signed=True)
    drawing.name_rows(axes, correlations.index, most=28)
    drawing.name_columns(axes, correlations.columns)
    figure.colorbar(mesh, shrink=0.6, ticks=[-1, 0, 1], label="correlation")
    return figure


def through_the_steps(run: Run, scope: Scope) -> Iterator[Block]:
    if not (featured := scope.featured):
        return
    steps = rows_of(run.steps, featured)
    left = steps[(steps["measure"] == "features left") & (steps["step"] != "input")]
    n_features = scope.folds[0].study["n_features"]
    if (left["min"] != n_features).any():
        names, sizes = ["input", *left["step"]], [n_features, *left["mean"]]
        caption = f"Features left after each step of {featured.name}: the mean over folds."
        yield Figure("features_left", caption, partial(_bars, names, sizes, "features", "{:,.0f}"))
    if len(counted := steps[(steps["measure"] != "features left") & (steps["max"] > 0)]):
        rows = counted[["step", "measure", "min", "max"]]
        yield Table("What else the steps counted, over the folds.", rows, "steps.csv")
    attention = rows_of(run.attention, featured)
    if attention.empty:
        attention = rows_of(run.attention, scope).drop_duplicates("feature")
    if len(top := attention.head(TOP)):
        caption = "The features with the most attention, averaged over folds. 1 is the average."
        bars = list(top["feature"]), list(top["attention"]), "attention weight", "{:.1f}"
        yield Figure("attention", caption, partial(_bars, *bars))


def _bars(names: list[str], sizes: list[float], label: str, form: str) -> Canvas:
    figure, (axes,) = drawing.panels(height=drawing.rows_height(len(names)), width=5.5)
    bars = axes.barh(range(len(names)), sizes, color=drawing.BLUE)
    axes.bar_label(bars, fmt=form.format, padding=3)
    drawing.name_rows(axes, names)
    axes.set_xlabel(label)
    axes.margins(x=0.12)
    return figure
