"""Time every step, selector, model, command and Python function, on five sizes of input.

Usage: python benchmarks/everything.py OUT [parts [NAME]... | commands]

Writes OUT/everything.csv, and OUT/scaling.png with time against samples and against features.
"""

import sys
from itertools import chain
from pathlib import Path

import pandas as pd
from commands import measure_commands
from matplotlib.figure import Figure
from parts import measure_parts
from simulated import SIZES

SERIES = {"samples": ("10x samples", "#0072B2"), "features": ("10x features", "#D55E00")}


def plot(table, path):
    """A slope of 1, the grey line, is linear growth."""
    groups = table[~table["what"].str.endswith("()")].groupby("what", sort=False)
    rows = -(-len(groups) // 7)
    figure = Figure((13, 1.5 * rows + 0.4), layout="constrained")
    panels = figure.subplots(rows, 7, sharex=True, squeeze=False).ravel()
    for axes, (name, own) in zip(panels, groups, strict=False):
        own = own.set_index("size")
        for axis, (size, colour) in SERIES.items():
            for column, style in (("seconds", "o-"), ("library_seconds", ":")):
                who = "" if column == "seconds" else ", library"
                axes.loglog(
                    [1, 10],
                    own.loc[["usual", size], column],
                    style,
                    color=colour,
                    ms=3,
                    label=axis + who,
                )
        axes.loglog(
            [1, 10],
            own.at["usual", "seconds"] * pd.Series([1, 10]),
            color="0.8",
            zorder=0,
            label="linear",
        )
        axes.set_title(name, fontsize=9)
        axes.set_xticks([1, 10], ["usual", "10x"])
        axes.yaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.tick_params(labelsize=7)
    for unused in panels[len(groups) :]:
        unused.remove()
    figure.supylabel("seconds")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    figure.savefig(path, dpi=80)


def main(out, which="", *names):
    measured = chain(
        measure_parts(names) if which != "commands" else [],
        measure_commands() if which != "parts" else [],
    )
    rows = []
    for row in measured:
        print(*(f"{v:.3g}" if isinstance(v, float) else v for v in row.values()), file=sys.stderr)
        rows.append(row)
    columns = ["what", "size", "seconds", "peak_mb", "library_seconds", "ratio"]
    table = pd.DataFrame(rows, columns=columns)
    Path(out).mkdir(exist_ok=True)
    table.to_csv(Path(out) / "everything.csv", index=False, float_format="%.3g")
    plot(table, Path(out) / "scaling.png")
    for column in ("seconds", "ratio"):
        wide = table.pivot_table(column, "what", "size", sort=False).reindex(columns=list(SIZES))
        print(f"\n{column}\n{wide.to_string(float_format='%.3g', na_rep='')}")


if __name__ == "__main__":
    main(*sys.argv[1:])
