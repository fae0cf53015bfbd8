"""How far the chosen features depend on the fold, and on the zero scheme."""

import numpy as np
import pandas as pd

from ...engine.evidence.stability import jaccard, mean_jaccard, nogueira
from ..results.saved_cells import PIPELINE, SavedCell, described


def stability_table(cells: list[SavedCell]) -> pd.DataFrame:
    """Give a row for each pipeline that selects."""
    by_pipeline = {
        pipeline: {id(cell.split): _selection(cell) for cell in folds}
        for pipeline, folds in described(cells).items()
        if any(step["name"] == "select" for step in folds[0].pipeline["steps"])
    }
    rows = []
    for pipeline, folds in by_pipeline.items():
        chosen = [features for features, _ in folds.values()]
        offered = max(len(set().union(*chosen)), *(n for _, n in folds.values()))
        size = np.mean([len(features) for features in chosen])
        half_min = by_pipeline.get((*pipeline[:-1], "half_min"), {})
        agreement = [jaccard(folds[f][0], half_min[f][0]) for f in folds if f in half_min]
        scores = mean_jaccard(chosen), size / (2 * offered - size), nogueira(chosen, offered)
        rows.append([*pipeline, size, offered, *scores, np.mean(agreement or np.nan)])
    scores = ["jaccard", "jaccard_by_chance", "nogueira", "jaccard_with_half_min"]
    return pd.DataFrame(rows, columns=[*PIPELINE, "n_features", "n_offered", *scores])


def _selection(cell: SavedCell) -> tuple[set[str], int]:
    """The features that reached the models, and how many `select` had to choose from."""
    assert cell.description
    left = [cell.study["n_features"], *(c["features left"] for _, c in cell.description["history"])]
    position = [step["name"] for step in cell.pipeline["steps"]].index("select")
    return set(cell.description["features"]), left[position]
