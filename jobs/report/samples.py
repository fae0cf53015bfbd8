"""The samples in two dimensions, by class and by batch."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from ...storage.results import Result
from ..results.runs import Run
from ..results.scopes import Scope
from ..results.verdict import rows_of
from . import drawing
from .page import Block, Canvas, Figure

MAX_LEVELS = 14


def sample_maps(run: Run, scope: Scope) -> Iterator[Block]:
    """A study that several validations share is drawn under the first."""
    for planned in run.index["maps"]:
        study = run.index["studies"][planned["study"]]
        if scope is not next(s for s in run.scopes if any(c.study is study for c in s.folds)):
            continue
        colourings = {"class": study["classes"][study["labels"]]} | _technical(run, scope, study)
        colourings = {name: values[planned["rows"]] for name, values in colourings.items()}
        shown = f"{len(study['samples']):,} samples"
        if len(planned["rows"]) < len(study["samples"]):
            shown = f"{len(planned['rows']):,} of the {shown}"
        for title, key in planned["keys"].items():
            if result := run.folder.results.get(key):
                caption = (
                    f"PCA and t-SNE of {shown}{title and ', '}{title}. They follow the reference "
                    "pipeline's steps that read no label, fitted on the samples shown."
                )
                yield Figure(f"samples {title}", caption, partial(_draw, result, colourings, title))


def _technical(run: Run, scope: Scope, study: dict) -> dict[str, np.ndarray]:
    for name, key in (("dataset", "datasets"), ("batch", "batches")):
        if len(set(study[key])) > 1:
            return {name: np.array(study[key], object)}
    columns = rows_of(run.confounders, scope)
    # The strongest one that has few enough values to tell apart by colour.
    ordered = columns.iloc[np.argsort(columns["n_values"].to_numpy() > MAX_LEVELS, kind="stable")]
    return {n: study["technical"][n] for n in ordered["column"].head(1) if n in study["technical"]}


def _draw(result: Result, colourings: dict[str, np.ndarray], title: str) -> Canvas:
    figure, axes = drawing.panels(2, len(colourings), height=2.7 * len(colourings), width=7.6)
    for pca, tsne, (name, values) in zip(axes[::2], axes[1::2], colourings.items(), strict=True):
        levels = [level for level, _ in Counter(filter(None, values)).most_common(MAX_LEVELS)]
        levels = sorted(levels) if name == "class" else levels
        _scatter(pca, result["pca"], values, levels)
        handles = _scatter(tsne, result["tsne"], values, levels)
        first, second = (f"PC{i + 1} ({share:.0%})" for i, share in enumerate(result["explained"]))
        pca.set(xlabel=first, ylabel=second)
        tsne.set(xlabel="t-SNE 1", ylabel="t-SNE 2")
        drawing.legend(
            tsne,
            handles,
            [*levels, "other"][: len(handles)],
            title=drawing.short(name),
            markerscale=1.6,
        )
    axes[0].set_title(f"PCA {title}")
    axes[1].set_title(f"t-SNE {title}")
    return figure


def _scatter(axes: Axes, points: np.ndarray, values: np.ndarray, levels: list[str]) -> list[object]:
    groups = [(values == level, drawing.dot(i)) for i, level in enumerate(levels)]
    if (rest := ~np.isin(values, levels)).any():
        groups.append((rest, {"color": "#c9cdd2", "zorder": 0}))
    axes.set(xticks=[], yticks=[])
    size = float(np.clip(4000 / len(points), 7, 20))
    return [
        axes.scatter(*points[rows].T, s=size, linewidths=0, alpha=0.85, rasterized=True, **style)
        for rows, style in groups
    ]
