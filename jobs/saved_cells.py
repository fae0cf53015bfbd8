"""A run's cells, read back from its folder."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from ..engine.metrics import Predictions
from ..storage.results import Result
from ..storage.run_folder import RunFolder

SCOPE = ["dataset", "validation"]  # scores are comparable only within one of these
PIPELINE = [*SCOPE, "ablation", "zero_scheme"]
CONFIGURATION = [*PIPELINE, "model"]
KEY = [*CONFIGURATION, "seed", "fold"]


@dataclass(frozen=True)
class SavedCell:
    key: dict[str, Any]
    study: dict[str, Any]
    split: dict[str, Any]
    result: Result | None
    description: Result | None
    error: str

    @property
    def status(self) -> str:
        return "ok" if self.result else "failed" if self.error else "pending"

    @cached_property
    def predictions(self) -> Predictions:
        assert self.result is not None
        truth = self.study["labels"][self.split["test"]]
        return Predictions(truth, self.result["probabilities"], self.study["positive"])


def read_cells(folder: RunFolder) -> list[SavedCell]:
    index, failures = folder.read("cells"), folder.read("failures")
    for study in index["studies"]:
        study["labels"] = np.array(study["labels"])
        study |= {name: np.array(study[name], object) for name in ("samples", "classes")}

    saved = cache(folder.results.get)
    cells = []
    for cell in index["cells"]:
        split = index["splits"][cell["split"]]
        key = {name: cell[name] if name in cell else split[name] for name in KEY}
        results = saved(cell["prediction"]), saved(cell["description"])
        error = failures.get(cell["prediction"], "")
        cells.append(SavedCell(key, index["studies"][split["study"]], split, *results, error))
    return cells


def descriptions(cells: list[SavedCell]) -> dict[tuple[str, ...], list[Result]]:
    """For each pipeline, what each of its folds recorded. Its models all share that."""
    by_pipeline: dict[tuple[str, ...], dict[tuple[Any, Any], Result]] = {}
    for cell in cells:
        if cell.description:
            folds = by_pipeline.setdefault(tuple(cell.key[name] for name in PIPELINE), {})
            folds[cell.key["seed"], cell.key["fold"]] = cell.description
    return {pipeline: list(folds.values()) for pipeline, folds in by_pipeline.items()}
