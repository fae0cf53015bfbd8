"""Tables below the level of a cell: samples, classes and features."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ...engine.metrics import PER_CLASS
from ..saved_cells import CONFIGURATION, KEY, PIPELINE, SavedCell, descriptions

Block = tuple[SavedCell, dict[str, Any]]


def predictions_table(cells: list[SavedCell]) -> pd.DataFrame:
    def block(cell: SavedCell) -> Block:
        classes, p = cell.study["classes"], cell.predictions
        columns = {"sample": cell.study["samples"][cell.split["test"]]}
        columns |= {"truth": classes[p.truth], "predicted": classes[p.predicted]}
        return cell, columns | {f"p_{c}": p.probabilities[:, i] for i, c in enumerate(classes)}

    return _stack((block(cell) for cell in cells if cell.result), ["sample", "truth", "predicted"])


def per_class_table(cells: list[SavedCell]) -> pd.DataFrame:
    """Give each class's mean scores over the folds that test it; `n_folds` counts those."""

    def block(cell: SavedCell) -> Block:
        p = cell.predictions
        scores = {name: np.where(p.support, score(p), np.nan) for name, score in PER_CLASS.items()}
        return cell, {"class": cell.study["classes"], "support": p.support.astype(int)} | scores

    unfinished = {cell.configuration for cell in cells if not cell.result}
    blocks = (block(cell) for cell in cells if cell.configuration not in unfinished)
    groups = _stack(blocks, ["class", "support", *PER_CLASS]).groupby(
        [*CONFIGURATION, "class"], sort=False
    )
    means = {name: (name, "mean") for name in PER_CLASS}
    return groups.agg(
        support=("support", "sum"), n_folds=("recall", "count"), **means
    ).reset_index()


def features_table(cells: list[SavedCell]) -> pd.DataFrame:
    """Give how often each feature reached the models, and its mean rank where it was ranked."""
    parts = []
    for pipeline, folds in descriptions(cells).items():
        names = pd.Series([name for fold in folds for name in fold["features"]], name="feature")
        ranks = [fold.get("rank", np.full(len(fold["features"]), np.nan)) for fold in folds]
        by_name = pd.Series(np.concatenate(ranks)).groupby(names)
        part = by_name.agg(times_selected="size", mean_rank="mean").reset_index()
        part = part.assign(n_folds=len(folds), frequency=part["times_selected"] / len(folds))
        part = part.sort_values(
            ["frequency", "mean_rank", "feature"], ascending=[False, True, True]
        )
        parts.append(part.assign(**dict(zip(PIPELINE, pipeline, strict=True))))
    columns = [*PIPELINE, "feature", "frequency", "mean_rank", "times_selected", "n_folds"]
    return pd.concat(parts, ignore_index=True)[columns] if parts else pd.DataFrame(columns=columns)


def _stack(blocks: Iterable[Block], always: list[str]) -> pd.DataFrame:
    """Join each cell's columns under its key. Columns that a cell lacks are NaN."""
    blocks = list(blocks)
    if not blocks:
        return pd.DataFrame(columns=[*KEY, *always])
    lengths = [len(next(iter(columns.values()))) for _, columns in blocks]
    keys = pd.DataFrame([cell.key for cell, _ in blocks])
    if keys["fold"].dtype == object:
        keys["fold"] = keys["fold"].astype(str)  # numbers beside cohort names
    table = keys.take(np.repeat(np.arange(len(blocks)), lengths)).reset_index(drop=True)
    for name in dict.fromkeys(name for _, columns in blocks for name in columns):
        pieces = zip(blocks, lengths, strict=True)
        table[name] = np.concatenate([c.get(name, np.full(n, np.nan)) for (_, c), n in pieces])
    return table
