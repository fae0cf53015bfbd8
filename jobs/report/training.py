"""How fitting went: learning curves, time and failures."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import pandas as pd

from ..results.runs import Run
from ..results.saved_cells import CONFIGURATION
from ..results.scopes import Scope
from ..results.verdict import configuration_of, rows_of
from . import drawing
from .comparing import headed
from .page import Block, Canvas, Figure, Table

MAX_CURVES, MAX_BARS = 25, 12


def learning(run: Run, scope: Scope) -> Iterator[Block]:
    weights = rows_of(run.ensemble_weights, scope)
    if weights.empty:
        return
    # The largest ensemble shows every member's curve.
    sizes = Counter(configuration_of(row) for row in weights.to_dict("records"))
    shown = max(
        sizes, key=lambda c: (sizes[c], c == scope.featured, c.ablation == scope.reference[0])
    )
    rows = headed(rows_of(weights, shown)[["member", "weight", "weight_sd"]])
    yield Table(f"The members of {shown.name}, over the folds.", rows, "ensemble_weights.csv")
    if len(curves := rows_of(run.learning_curves, shown)):
        caption = "The members' learning curves, from training rows alone: one line for each fold."
        yield Figure("learning_curves", caption, partial(_curves, curves))


def _curves(curves: pd.DataFrame) -> Canvas:
    members = curves.groupby("member", sort=False)
    figure, panels = drawing.grid(len(members), height=2.4)
    for axes, (member, own) in zip(panels, members, strict=True):
        handles, names = [], []
        for series, (name, points) in enumerate(own.groupby("curve", sort=False)):
            what, _, by = str(name).rpartition(" by ")
            for _, fold in list(points.groupby(["seed", "fold"], sort=False))[:MAX_CURVES]:
                drawn = axes.plot(
                    fold["x"], fold["y"], **drawing.line(series), linewidth=0.7, alpha=0.7
                )
                handles[series:], names[series:] = drawn, [what]
            axes.set(title=drawing.short(member), xlabel=by)
        axes.set_ylim(0, axes.get_ylim()[1] * 1.25)
        drawing.legend(axes, handles, names, loc="upper right")
    return figure


def time_spent(run: Run) -> Iterator[Block]:
    timings = run.timings
    if not timings["seconds"].sum():
        return
    stages = timings.groupby("stage")["seconds_shared"].sum()
    configurations = timings.groupby(CONFIGURATION)["seconds"].sum()
    caption = (
        f"The workers spent {stages.sum():,.1f} s. A configuration's time includes the work that "
        "it shares with others (tables/timings.csv)."
    )
    slowest = configurations.nlargest(MAX_BARS).reset_index()
    named = (configuration_of(row) for row in slowest.to_dict("records"))
    by_name = slowest["seconds"].set_axis(
        [f"{c.dataset}, {c.validation}: " * (len(run.scopes) > 1) + c.name for c in named]
    )
    yield Figure("time", caption, partial(_time, stages.nlargest(MAX_BARS), by_name))


def _time(stages: pd.Series, configurations: pd.Series) -> Canvas:
    figure, panels = drawing.panels(2, height=drawing.rows_height(MAX_BARS), width=7.6)
    titles = "By stage", "By configuration"
    for axes, seconds, title in zip(panels, (stages, configurations), titles, strict=True):
        axes.barh(range(len(seconds)), seconds, color=drawing.BLUE)
        drawing.name_rows(axes, seconds.index, most=56)
        axes.set(title=title, xlabel="seconds", ylim=(MAX_BARS - 0.5, -0.5))
        axes.locator_params(axis="x", nbins=4)
    return figure


def failures(run: Run) -> Iterator[Block]:
    rows = [(n, "failed", cause) for cause, n in run.failures.most_common()]
    rows += [(n, "warned", cause) for cause, n in run.warnings.most_common()]
    if rows:
        table = pd.DataFrame(rows, columns=["cells", "outcome", "cause"])
        yield Table("Failures and warnings, by cause.", table, "scores.csv")
    else:
        yield "No cell failed or warned."
