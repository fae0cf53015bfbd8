"""One configuration's test predictions, class by class."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ...engine.evidence.bootstrap import pooled
from ...engine.evidence.calibration import net_benefit, reliability
from ...engine.metrics import METRICS, PER_CLASS, Predictions, auroc
from ..results.runs import Run
from ..results.scopes import Scope
from ..results.verdict import metric_name, rows_of
from . import drawing
from .comparing import headed
from .drawing import GREY
from .page import Block, Canvas, Figure, Table

MAX_TEST_SETS, MAX_WRITTEN_CLASSES = 4, 12


def in_detail(run: Run, scope: Scope) -> Iterator[Block]:
    if not (featured := scope.featured):
        return
    yield f"This section describes {featured.name}. Its scores are not corrected for picking."
    value, low, high, _ = scope.finished[featured].estimate
    columns = {"metric": list(map(metric_name, METRICS)), "mean": value, "low": low, "high": high}
    table = pd.DataFrame(columns | {"baseline": scope.baseline.means})
    yield Table("Every metric, beside guessing from the class frequencies.", headed(table))
    per_class = rows_of(run.per_class, featured)[["class", "support", *PER_CLASS]]
    yield Table("Each class against the rest.", headed(per_class), "per_class.csv")
    for name, cells in list(scope.by_test_set(featured).items())[:MAX_TEST_SETS]:
        p, classes = pooled(cell.predictions for cell in cells), cells[0].study["classes"]
        suffix, where = (f" {name}", f" in {name}") if scope.external else ("", "")
        yield Figure(
            f"confusion{suffix}",
            f"Test samples{where} of all folds and seeds, shaded by their share of the true class.",
            partial(_confusion, p, classes),
        )
        yield Figure(
            f"curves{suffix}",
            f"Each class against the rest{where}, over all test samples. A reliable forecast lies "
            "on the diagonal; dots grow with their samples. Acting on the model helps where its "
            "net benefit is above both treating everyone (thin lines) and no one (0).",
            partial(_curves, p, classes),
        )
    benefit = rows_of(run.net_benefit, featured)
    columns = ["tested_on"] * scope.external + ["class", "threshold", "net_benefit", "treat_all"]
    yield Table("Net benefit at three thresholds.", headed(benefit[columns]), "net_benefit.csv")


def _confusion(p: Predictions, classes: np.ndarray) -> Canvas:
    side = min(1.7 + 0.35 * len(classes), 7)
    figure, (axes,) = drawing.panels(height=side, width=side + 0.6)
    shares = p.confusion / np.maximum(p.confusion.sum(axis=1, keepdims=True), 1)
    drawing.heat_map(axes, shares, p.confusion if len(classes) <= MAX_WRITTEN_CLASSES else None)
    drawing.name_rows(axes, classes, most=24)
    drawing.name_columns(axes, classes)
    axes.set(xlabel="predicted", ylabel="true")
    return figure


def _curves(p: Predictions, classes: np.ndarray) -> Canvas:
    figure, (roc, recall, reliable, decision) = drawing.panels(2, 2, height=5.2, width=7.6)
    scored = [label for label in np.unique(p.truth) if not (p.truth == label).all()]
    labels: list[Any] = [p.positive] if p.positive in scored else scored[: drawing.MAX_SERIES]
    handles = []
    for series, label in enumerate(labels):
        (true, false), style = p.curve(label), drawing.line(series)
        handles += roc.plot([0, *false / false[-1]], [0, *true / true[-1]], **style)
        precision = true / (true + false)
        recall.step([0, *true / true[-1]], [precision[0], *precision], **style)
        _usefulness(reliable, decision, p.probabilities[:, label], p.truth == label, series)
    for axes, title, x, y in (
        (roc, "ROC", "1 - specificity", "sensitivity"),
        (recall, "Precision-recall", "recall", "precision"),
        (reliable, "Reliability", "forecast probability", "observed frequency"),
        (decision, "Decision curve", "threshold probability", "net benefit"),
    ):
        axes.set(title=title, xlabel=x, ylabel=y, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        axes.locator_params(nbins=3, steps=[1, 2, 5, 10])
    for axes in (roc, reliable):
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.7, zorder=0)
    commonest = max(((p.truth == label).mean() for label in labels), default=1)
    decision.set_ylim(-0.15 * commonest, 1.08 * commonest)
    decision.axhline(0, color=GREY, linewidth=0.7, zorder=0)
    names = [f"{drawing.short(classes[c], 18)} ({auroc.of_class(p, c):.2f})" for c in labels]
    drawing.legend(figure, handles, names, title="class (AUROC)")
    return figure


def _usefulness(
    reliable: Axes, decision: Axes, forecast: np.ndarray, happened: np.ndarray, series: int
) -> None:
    bins, style = reliability(forecast, happened), drawing.line(series)
    reliable.plot(bins["forecast"], bins["observed"], **style, linewidth=0.7)
    sizes = 4 + 120 * np.sqrt(bins["n"] / len(forecast)) / 2
    reliable.scatter(bins["forecast"], bins["observed"], sizes, linewidths=0, **drawing.dot(series))
    benefit = net_benefit(forecast, happened, np.arange(1, 96) / 100)
    decision.plot(benefit["threshold"], benefit["net_benefit"], **style)
    decision.plot(benefit["threshold"], benefit["treat_all"], **style, linewidth=0.5, alpha=0.6)
