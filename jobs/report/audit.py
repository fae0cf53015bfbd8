"""The audit's section."""

from collections.abc import Iterator
from functools import partial

from ...storage.analyses import Analysis
from ..results.verdict import audit_findings, metric_name
from . import drawing
from .page import Block, Canvas, Figure, Table


def blocks(audit: Analysis) -> Iterator[Block]:
    yield audit_findings(audit)[0]
    caption = (
        "The whole pipeline, tuning included, on permuted labels. p is for this configuration "
        "alone: it does not allow for its having been picked."
    )
    yield Figure("permutations", caption, partial(_null, audit))
    rows = audit.tables["audit"][["check", "score", "difference"]]
    caption = "Rows marked LEAK are wrong on purpose. They show what that mistake would have added."
    yield Table(caption, rows, "audit.csv")


def _null(audit: Analysis) -> Canvas:
    honest = audit.tables["audit"].iloc[0]
    figure, (axes,) = drawing.panels(height=2.3, width=6)
    *_, bars = axes.hist(audit.tables["permutations"]["score"].dropna(), 15, color=drawing.GREY)
    observed = axes.axvline(honest["score"], color=drawing.BLUE, linewidth=2)
    axes.set(xlabel=metric_name(honest["metric"]), ylabel="permutations")
    drawing.legend(figure, [bars, observed], ["permuted labels", "true labels"])
    return figure
