"""The section of `enrich`."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from ...storage.analyses import Analysis
from . import drawing
from .comparing import headed
from .page import Block, Canvas, Figure, Table

SHOWN, LISTED, LEVEL = 20, 200, 0.05


def blocks(enriched: Analysis) -> Iterator[Block]:
    table = enriched.tables["enrichment"].sort_values(["fdr", "p"], kind="stable")
    passed = table.loc[table["fdr"] < LEVEL, "gene_set"].nunique()
    yield " ".join([*enriched.about["said"], f"Gene sets with an FDR under {LEVEL}: {passed:,}."])
    if len(table):
        caption = f"The most enriched sets. Dots grow with the genes; hollow ones miss FDR {LEVEL}."
        yield Figure("enrichment", caption, partial(_dots, table))
        rows = table[
            ["list", "gene_set", "overlap", "set_size", "fold_enrichment", "p", "fdr", "genes"]
        ]
        rows = rows.head(LISTED).assign(
            genes=rows["genes"].str.replace(r"^((\S+ ){6}).+", r"\1…", regex=True)
        )
        yield Table("Over-representation among the measured genes.", headed(rows), "enrichment.csv")


def _dots(table: pd.DataFrame) -> Canvas:
    # Each list's best sets, so that one strong list does not hide the others.
    turn = table.groupby("list").cumcount() + len(table) * (table["fdr"] >= LEVEL)
    chosen = (
        table.loc[turn.sort_values(kind="stable").index, "gene_set"].drop_duplicates().head(SHOWN)
    )
    rows = table[table["gene_set"].isin(chosen)].drop_duplicates(["gene_set", "list"])
    sets, lists = (
        list(dict.fromkeys(rows["gene_set"])),
        list(dict.fromkeys(rows.sort_index()["list"])),
    )
    figure, (axes,) = drawing.panels(
        height=drawing.rows_height(len(sets)) + 0.9, width=5.6 + 0.28 * len(lists)
    )
    x, y = rows["list"].map(lists.index), rows["gene_set"].map(sets.index)
    area, passes = 8 + 110 * rows["overlap"] / rows["overlap"].max(), rows["fdr"] < LEVEL
    axes.scatter(
        x[~passes], y[~passes], area[~passes], "none", edgecolors=drawing.GREY, linewidths=0.6
    )
    if passes.any():
        strength = -np.log10(rows.loc[passes, "fdr"].clip(lower=1e-300))
        dots = axes.scatter(x[passes], y[passes], area[passes], strength, cmap="viridis_r")
        figure.colorbar(dots, shrink=0.5, label="-log10 FDR")
    drawing.name_rows(axes, sets, most=60)
    drawing.name_columns(axes, lists)
    axes.set_xlim(-0.6, len(lists) - 0.4)
    axes.grid(axis="y", color="#eef1f4")
    axes.set_axisbelow(True)
    return figure
