"""One look for all figures. Colour-blind readers can tell Okabe and Ito's colours apart."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, RED, PURPLE, SKY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
)
COLOURS, GREY = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, "#222222"), "#8a8f98"
MARKERS, DASHES = "os^D", ("-", "--", ":", "-.")
MAX_SERIES = len(COLOURS) * 3
WIDTH = 7.2  # inches: two columns of a journal
STYLE: Any = {
    "text.parse_math": False,  # names are text, whatever they hold
    "svg.fonttype": "none",
    "svg.hashsalt": "omicsweep",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "legend.frameon": False,
}


def panels(
    columns: int = 1, rows: int = 1, height: float = 3.0, width: float = WIDTH, **shared: Any
) -> tuple[Figure, list[Axes]]:
    figure = Figure((width, height), layout="constrained")
    return figure, [*figure.subplots(rows, columns, squeeze=False, **shared).flat]


def grid(n: int, height: float, columns: int = 3, **shared: Any) -> tuple[Figure, list[Axes]]:
    """`n` panels, each `height` inches high."""
    rows = -(-n // columns)
    figure, axes = panels(min(n, columns), rows, rows * height, **shared)
    for unused in axes[n:]:
        unused.remove()
    return figure, axes[:n]


def short(name: object, most: int = 36) -> str:
    """Keep both ends of a long name: a lineage differs from its neighbours only at the last."""
    text = "".join(c if c.isprintable() else " " for c in str(name))
    return text if len(text) <= most else f"{text[: most // 3]}…{text[-(most * 2 // 3) + 1 :]}"


def line(series: int) -> dict[str, Any]:
    colour, lap = series % len(COLOURS), series // len(COLOURS)
    return {"color": COLOURS[colour], "linestyle": DASHES[lap % len(DASHES)]}


def dot(series: int) -> dict[str, Any]:
    colour, lap = series % len(COLOURS), series // len(COLOURS)
    return {"color": COLOURS[colour], "marker": MARKERS[lap % len(MARKERS)]}


def legend(
    owner: Axes | Figure, handles: Sequence[Any], names: Iterable[object], **how: Any
) -> None:
    """Beside the plot, where it hides nothing."""
    beside: Any = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    place: Any = {"loc": "outside right upper"} if isinstance(owner, Figure) else beside
    labels = [short(name, 28) for name in names]
    owner.legend(list(handles)[: MAX_SERIES + 1], labels[: MAX_SERIES + 1], **place | how)


def name_rows(axes: Axes, names: Iterable[object], most: int = 36) -> None:
    """Label rows 0, 1, ... from the top."""
    labels = [short(name, most) for name in names]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)


def name_columns(axes: Axes, names: Iterable[object]) -> None:
    labels = [short(name, 24) for name in names]
    axes.set_xticks(range(len(labels)), labels, rotation=40, ha="right", rotation_mode="anchor")


def rows_height(n: int) -> float:
    return 0.8 + 0.19 * n


def intervals(axes: Axes, at: Any, value: Any, low: Any, high: Any, **style: Any) -> Any:
    axes.hlines(at, low, high, color=style["color"], linewidth=1)
    return axes.plot(value, at, linestyle="", **style)[0]


def heat_map(
    axes: Axes, shade: np.ndarray, text: np.ndarray | None = None, signed: bool = False
) -> Any:
    """`shade` runs from 0 to 1, or if `signed` from -1."""
    rows, columns = (np.arange(n + 1) - 0.5 for n in shade.shape)
    colours = {"cmap": "RdBu_r", "vmin": -1} if signed else {"cmap": "Blues", "vmin": 0}
    mesh = axes.pcolormesh(columns, rows, shade, vmax=1, **colours)
    for (row, column), said in np.ndenumerate(np.empty((0, 0)) if text is None else text):
        colour = "white" if abs(shade[row, column]) > 0.6 else "black"
        axes.text(column, row, str(said), ha="center", va="center", color=colour, in_layout=False)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return mesh
