"""The section of `explain`."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes

from ...storage.analyses import Analysis
from ..tables.attributions import SHOWN
from . import drawing
from .comparing import headed
from .drawing import BLUE, GREY, RED
from .page import Block, Canvas, Figure, Table

MAX_CLASSES, LISTED, WORDS = 12, 100, 60


def blocks(explained: Analysis) -> Iterator[Block]:
    about, tables = explained
    unit, classes = about["unit"], about["classes"][:MAX_CLASSES]
    yield (
        f"SHAP values of {about['n_samples']:,} held-out samples, each from the model of its own "
        f"fold, by shap's {about['method']}, in {unit}. They show what the model uses, "
        "which need not be what causes the disease."
    )
    top = tables["shap"].groupby("class").head(SHOWN).set_index("class")
    caption = "The top features. Orange: a higher value speaks for the class; blue: against."
    yield Figure("shap_bars", caption, partial(_bars, top, classes, unit))
    caption = "A dot for each held-out sample, coloured by the feature's rank among the samples."
    yield Figure(
        "shap_beeswarm", caption, partial(_beeswarm, tables["shap_values"], top, classes, unit)
    )
    biomarkers = tables["biomarkers"]
    caption = (
        "Biomarkers. The effect is the feature's own rank-biserial correlation with the class, "
        "with no model."
    )
    rows = biomarkers.drop(columns="p").dropna(axis=1, how="all").head(LISTED)
    yield Table(caption, headed(rows), "biomarkers.csv")
    sizes = biomarkers.nlargest(WORDS, "mean_abs_shap").set_index("feature")["mean_abs_shap"]
    if len(sizes := sizes[sizes > 0]):
        yield Figure("word_cloud", "Features sized by their mean |SHAP|.", partial(_cloud, sizes))
    for sample, terms in tables["waterfalls"].groupby("sample", sort=False):
        caption = f"Why {sample} is called {terms['class'].iloc[0]}, by SHAP and by LIME."
        lime = tables["lime"][tables["lime"]["sample"] == sample].head(SHOWN)
        yield Figure(f"waterfall {sample}", caption, partial(_waterfall, terms, lime, unit))


def _panels(classes: list[str]) -> tuple[Canvas, list[Axes]]:
    width = drawing.WIDTH if len(classes) > 1 else 5.5
    figure, panels = drawing.grid(
        len(classes), drawing.rows_height(SHOWN) - 0.3, columns=2, width=width
    )
    for axes, name in zip(panels, classes, strict=True):
        axes.set_title(drawing.short(name))
        axes.locator_params(axis="x", nbins=4)
    return figure, panels


def _bars(top: pd.DataFrame, classes: list[str], unit: str) -> Canvas:
    figure, panels = _panels(classes)
    for axes, name in zip(panels, classes, strict=True):
        own = top.loc[[name]]
        colours = [{"up": RED, "down": BLUE}.get(way, GREY) for way in own["direction"]]
        axes.barh(range(len(own)), own["mean_abs_shap"], color=colours)
        drawing.name_rows(axes, own["feature"], most=28)
        axes.set_xlabel(f"mean |SHAP| ({unit})")
    return figure


def _beeswarm(values: pd.DataFrame, top: pd.DataFrame, classes: list[str], unit: str) -> Canvas:
    figure, panels = _panels(classes)
    for axes, name in zip(panels, classes, strict=True):
        features, own = list(top.loc[[name], "feature"]), values[values["class"] == name]
        own = own.sample(frac=1, random_state=0)  # so that no fold is drawn on top
        # Dots in one narrow bin fan out, alternately above and below their row.
        stacked = own.groupby(["feature", pd.cut(own["shap"], 80)], observed=True).cumcount()
        widest = stacked.groupby(own["feature"]).transform("max").clip(lower=10)
        heights = own["feature"].map(features.index) + 0.4 * stacked / widest * (
            stacked % 2 * 2 - 1
        )
        ranks = own.groupby("feature")["value"].rank(pct=True)
        look = {"cmap": "coolwarm", "vmin": 0, "vmax": 1, "linewidths": 0, "rasterized": True}
        axes.scatter(own["shap"], heights, 5, ranks, **look)
        axes.axvline(0, color=GREY, linewidth=0.6, zorder=0)
        drawing.name_rows(axes, features, most=28)
        axes.set_xlabel(f"SHAP value ({unit})")
    key = figure.colorbar(panels[0].collections[0], ax=panels, shrink=1.5 / figure.get_figheight())
    key.set_ticks([0, 1], labels=["low", "high"])
    return figure


def _waterfall(terms: pd.DataFrame, lime: pd.DataFrame, unit: str) -> Canvas:
    figure, (left, right) = drawing.panels(2, height=drawing.rows_height(len(terms)), width=7.6)
    steps, base = terms.iloc[:-1], terms["shap"].iloc[-1]
    ends = base + steps["shap"][::-1].cumsum()[::-1]
    colours = np.where(steps["shap"] > 0, RED, BLUE)
    left.use_sticky_edges = False
    left.barh(range(len(steps)), steps["shap"], left=ends - steps["shap"], color=colours)
    left.axvline(base, color=GREY, linewidth=0.8, linestyle=":")
    left.axvline(ends.iloc[0], color=GREY, linewidth=0.8)
    drawing.name_rows(left, steps["feature"], most=28)
    left.set(title=f"SHAP: from {base:.2f} to {ends.iloc[0]:.2f}", xlabel=unit)
    right.barh(range(len(lime)), lime["weight"], color=np.where(lime["weight"] > 0, RED, BLUE))
    drawing.name_rows(right, lime["feature"], most=28)
    right.set(title="LIME", xlabel="change in probability for +1 sd")
    right.locator_params(axis="x", nbins=4)
    return figure


def _cloud(sizes: pd.Series) -> Canvas:
    from wordcloud import WordCloud

    colours = [colour for colour in drawing.COLOURS if colour != drawing.SKY]
    cloud = WordCloud(
        font_manager.findfont("DejaVu Sans"),
        width=600,
        height=260,
        scale=2,
        max_font_size=44,
        relative_scaling=1,  # pyright: ignore
        prefer_horizontal=1,
        background_color="white",
        color_func=lambda *_, random_state, **__: random_state.choice(colours),
        random_state=0,
    ).generate_from_frequencies({drawing.short(name, 24): size for name, size in sizes.items()})
    figure, (axes,) = drawing.panels(height=2.6, width=6)
    axes.imshow(cloud.to_array())
    axes.set_axis_off()
    return figure
