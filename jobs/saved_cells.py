"""A run's cells, read back from its folder."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from ..engine.metrics import Predictions
from ..storage.results import Result
from ..storage.run_folder import RunFolder

SCOPE = ["dataset", "validation"]  # scores are comparable only within one of these
CONFIGURATION = [*SCOPE, "ablation", "zero_scheme", "model"]
KEY = [*CONFIGURATION, "seed", "fold"]


@dataclass(frozen=True)
class SavedCell:
    key: dict[str, Any]
    dataset: dict[str, Any]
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
        truth = self.dataset["labels"][self.split["test"]]
        return Predictions(truth, self.result["probabilities"], self.dataset["positive"])


def read_cells(folder: RunFolder) -> list[SavedCell]:
    index, failures = folder.read("cells"), folder.read("failures")
    for dataset in index["datasets"].values():
        dataset["labels"] = np.array(dataset["labels"])
        dataset |= {name: np.array(dataset[name], object) for name in ("samples", "classes")}

    saved = cache(folder.results.get)
    cells = []
    for cell in index["cells"]:
        split = index["splits"][cell["split"]]
        key = {name: cell[name] if name in cell else split[name] for name in KEY}
        results = saved(cell["prediction"]), saved(cell["description"])
        error = failures.get(cell["prediction"], "")
        cells.append(SavedCell(key, index["datasets"][split["dataset"]], split, *results, error))
    return cells
