"""What the steps and models found on the way to their predictions."""

import numpy as np
import pandas as pd

from ..results.saved_cells import CONFIGURATION, KEY, PIPELINE, SavedCell, descriptions


def steps_table(cells: list[SavedCell]) -> pd.DataFrame:
    """Give, over the folds, the features left after each step and whatever else it counted."""
    rows = [
        (*pipeline, position, step, measure, value)
        for pipeline, folds in descriptions(cells).items()
        for fold in folds
        for position, (step, counts) in enumerate(fold["history"], start=1)
        for measure, value in counts.items()
    ]
    keys = [*PIPELINE, "position", "step", "measure"]
    values = pd.DataFrame(rows, columns=[*keys, "value"]).groupby(keys, sort=False)["value"]
    return values.agg(["mean", "min", "max"]).reset_index()


def attention_table(cells: list[SavedCell]) -> pd.DataFrame:
    """Give each feature's mean attention, where 1 is average, over the folds that scored it."""
    columns, parts = [*PIPELINE, "feature", "attention", "n_folds"], []
    for pipeline, folds in descriptions(cells).items():
        if scored := [fold for fold in folds if "attention_scores" in fold]:
            names = [name for fold in scored for name in fold["attention_features"]]
            scores = pd.Series(np.concatenate([fold["attention_scores"] for fold in scored]))
            part = scores.groupby(pd.Series(names, name="feature")).agg(
                attention="mean", n_folds="size"
            )
            part = part.reset_index().sort_values("attention", ascending=False, kind="stable")
            parts.append(part.assign(**dict(zip(PIPELINE, pipeline, strict=True))))
    return pd.concat(parts, ignore_index=True)[columns] if parts else pd.DataFrame(columns=columns)


def weights_table(cells: list[SavedCell]) -> pd.DataFrame:
    rows = [
        cell.key | {"member": member, "weight": weight}
        for cell in cells
        for member, weight in (cell.result or {}).get("weights", {}).items()
    ]
    keys = [*CONFIGURATION, "member"]
    weights = pd.DataFrame(rows, columns=[*keys, "weight"]).groupby(keys, sort=False)["weight"]
    return weights.agg(weight="mean", weight_sd="std", n_folds="size").reset_index()


def curves_table(cells: list[SavedCell]) -> pd.DataFrame:
    rows = [
        (*cell.key.values(), member, name, *point)
        for cell in cells
        for member, curves in (cell.result or {}).get("curves", {}).items()
        for name, points in curves.items()
        for point in points
    ]
    return pd.DataFrame(rows, columns=[*KEY, "member", "curve", "x", "y"])
