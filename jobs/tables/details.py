"""Tables below the level of a cell: samples, classes and features."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...engine.metrics import PER_CLASS, defined_mean
from ..results.saved_cells import CONFIGURATION, KEY, PIPELINE, SavedCell, descriptions
from ..results.scopes import Scope, grouped

CELLS_AT_ONCE = 2000


def prediction_blocks(cells: list[SavedCell]) -> Iterator[pd.DataFrame]:
    """Give the table in parts with the same columns: whole, it may not fit in memory."""
    done = [cell for cell in cells if cell.result]
    classes = list(dict.fromkeys(name for cell in done for name in cell.study["classes"]))
    has_named_folds = any(isinstance(cell.split["fold"], str) for cell in cells)
    if not done:
        yield pd.DataFrame(columns=[*KEY, "sample", "truth", "predicted"])
    for start in range(0, len(done), CELLS_AT_ONCE):
        some = done[start : start + CELLS_AT_ONCE]
        keys = pd.DataFrame([cell.key for cell in some]).astype(
            {"fold": str} if has_named_folds else {}
        )
        table = keys.take(np.arange(len(some)).repeat([len(cell.split["test"]) for cell in some]))
        samples, truth, predicted, p = map(
            np.concatenate, zip(*(_columns(c, classes) for c in some), strict=True)
        )
        columns = {"sample": samples, "truth": truth, "predicted": predicted}
        columns |= {f"p_{name}": column for name, column in zip(classes, p.T, strict=True)}
        yield pd.concat([table.reset_index(drop=True), pd.DataFrame(columns)], axis=1)


def _columns(cell: SavedCell, classes: list[str]) -> tuple[np.ndarray, ...]:
    own, p = cell.study["classes"], cell.predictions
    probabilities = np.full((len(p.truth), len(classes)), np.nan)
    probabilities[:, [classes.index(name) for name in own]] = p.probabilities
    return cell.study["samples"][cell.split["test"]], own[p.truth], own[p.predicted], probabilities


def per_class_table(scopes: list[Scope]) -> pd.DataFrame:
    """Give each class's mean scores over the folds that test it; `n_folds` counts those."""
    rows = []
    for scope in scopes:
        names = [name for cell in scope.folds for name in cell.study["classes"]]
        places = grouped(range(len(names)), names)
        for configuration, scored in scope.finished.items():
            table = np.hstack(
                [[p.support, *(score(p) for score in PER_CLASS.values())] for p in scored.folds]
            )
            for name, own in places.items():
                support, *scores = table[:, own][:, table[0, own] > 0]
                means = defined_mean(np.array(scores))
                rows.append([*configuration, name, int(support.sum()), len(support), *means])
    return pd.DataFrame(rows, columns=[*CONFIGURATION, "class", "support", "n_folds", *PER_CLASS])


def features_table(cells: list[SavedCell]) -> pd.DataFrame:
    """Give how often each feature reached the models, and its mean rank where it was ranked."""
    parts = []
    for pipeline, folds in descriptions(cells).items():
        counts = []
        for same in grouped(folds, (id(fold["features"]) for fold in folds)).values():
            ranks = sum(fold.get("rank", np.nan) for fold in same)
            counts.append(
                pd.DataFrame(
                    {"times_selected": len(same), "ranks": ranks}, list(same[0]["features"])
                )
            )
        part = (
            pd.concat(counts)
            .rename_axis("feature")
            .groupby("feature")
            .sum(min_count=1)
            .reset_index()
        )
        part = part.assign(n_folds=len(folds), frequency=part["times_selected"] / len(folds))
        part = part.assign(mean_rank=part["ranks"] / part["times_selected"])
        part = part.sort_values(
            ["frequency", "mean_rank", "feature"], ascending=[False, True, True]
        )
        parts.append(part.assign(**dict(zip(PIPELINE, pipeline, strict=True))))
    columns = [*PIPELINE, "feature", "frequency", "mean_rank", "times_selected", "n_folds"]
    return pd.concat(parts, ignore_index=True)[columns] if parts else pd.DataFrame(columns=columns)
