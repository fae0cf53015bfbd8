"""The section of `survival`."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.ticker import LogLocator, MaxNLocator

from ...storage.analyses import Analysis
from . import drawing
from .comparing import headed
from .page import Block, Canvas, Figure, Table

TABLES = {"kaplan_meier", "survival_groups", "log_rank", "cox", "cox_biomarkers", "c_index"}
COX = {
    "cox": "Hazard ratios with 95% intervals, each adjusted for the other terms.",
    "cox_biomarkers": (
        "Hazard ratios for one sd more of each top biomarker, on all patients, lightly shrunk. "
        "Trust the cross-validated C-index more than these intervals."
    ),
}


def blocks(found: Analysis) -> Iterator[Block]:
    about, tables = found
    yield " ".join(about["said"])
    caption = "Kaplan-Meier estimates with 95% bands. Ticks mark censoring."
    yield Figure("kaplan_meier", caption, partial(_curves, tables["kaplan_meier"], about))
    yield Table("Median survival, where it was reached.", headed(tables["survival_groups"]))
    for name in (name for name in COX if name in tables):
        yield Figure(f"{name}_forest", COX[name], partial(_forest, tables[name]))
        caption = "A small proportional p says that the term's effect changes over time."
        yield Table(caption, headed(tables[name]))
    if "c_index" in tables:
        caption = (
            "Each fold's biomarkers were chosen, and its Cox model fitted, without its test set."
        )
        yield Table(caption, headed(tables["c_index"]))


def _curves(curves: pd.DataFrame, about: dict[str, str]) -> Canvas:
    groups = curves.groupby("group")
    below = 0.25 + 0.16 * len(groups)
    figure, (axes, risk) = drawing.panels(1, 2, 3.4 + below, sharex=True, height_ratios=[3, below])
    end = curves["time"].max()
    ticks, handles = [t for t in MaxNLocator(7).tick_values(0, end) if 0 <= t <= end], []
    for series, (_, own) in enumerate(groups):
        style, censored = drawing.line(series), own[own["censored"] > 0]
        handles += axes.step(own["time"], own["survival"], where="post", **style)
        band = own["time"], own["lower"], own["upper"]
        axes.fill_between(
            *band, step="post", color=style["color"], alpha=0.1, lw=0, rasterized=True
        )
        axes.plot(
            censored["time"],
            censored["survival"],
            "|",
            color=style["color"],
            mew=0.4,
            rasterized=True,
        )
        for tick in ticks:
            at_risk = own.loc[own["time"] >= tick, "at_risk"].to_numpy().max(initial=0)
            risk.text(tick, series, f"{at_risk:,.0f}", ha="center", va="center")
    axes.set(ylabel="share without the event", ylim=(0, 1.02), xlabel=drawing.short(about["time"]))
    axes.set_xticks(ticks)
    axes.tick_params(labelbottom=True)
    drawing.legend(axes, handles, groups.groups, title=drawing.short(about["by"]))
    drawing.name_rows(risk, groups.groups, most=20)
    risk.set_title("Number at risk", loc="left")
    risk.spines[:].set_visible(False)
    risk.tick_params(length=0, labelbottom=False)
    return figure


def _forest(cox: pd.DataFrame) -> Canvas:
    figure, (axes,) = drawing.panels(height=drawing.rows_height(len(cox)), width=6.4)
    spans = cox[["hazard_ratio", "lower", "upper"]]
    drawn = spans.clip(0.01, 100).to_numpy().T  # a group with no event has no finite ratio
    drawing.intervals(axes, range(len(cox)), *drawn, color=drawing.BLUE, marker="s")
    axes.axvline(1, color=drawing.GREY, linewidth=0.8)
    axes.set(xscale="log", xlabel="hazard ratio")
    decades = np.log10(max(drawn.max(), 1) / min(drawn.min(), 1))
    steps = (1, 2, 5) if decades < 2 else (1,)
    axes.xaxis.set_major_locator(MaxNLocator(6) if decades < 0.7 else LogLocator(subs=steps))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    versus = np.where(cox["reference"].str.endswith(" less"), "", " vs " + cox["reference"])
    drawing.name_rows(axes, cox["term"] + versus, most=44)
    numbers = axes.secondary_yaxis("right")
    numbers.set_ticks(
        range(len(cox)), ["{:.3g} ({:.3g} to {:.3g})".format(*row) for row in spans.to_numpy()]
    )
    numbers.tick_params(length=0)
    numbers.spines[:].set_visible(False)
    return figure
