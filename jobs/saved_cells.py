"""A run's cells, read back from its folder."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from ..engine.metrics import METRICS, Predictions
from ..storage.results import Result
from ..storage.run_folder import RunFolder

SCOPE = ["dataset", "validation"]  # scores are comparable only within one of these
PIPELINE = [*SCOPE, "ablation", "zero_scheme"]
CONFIGURATION = [*PIPELINE, "model"]
KEY = [*CONFIGURATION, "seed", "fold"]
CLINICAL_ONLY, WITH_CLINICAL = "clinical_only", "with_clinical"  # the ablations of `covariates`


class Configuration(NamedTuple):
    dataset: str
    validation: str
    ablation: str
    zero_scheme: str
    model: str

    @property
    def name(self) -> str:
        scheme = "" if self.zero_scheme == "none" else f", {self.zero_scheme}"
        return f"{self.model} ({self.ablation}{scheme})"


@dataclass(frozen=True, eq=False)
class SavedCell:
    configuration: Configuration
    study: dict[str, Any]
    split: dict[str, Any]
    pipeline: dict[str, Any]
    result_key: str
    result: Result | None
    description: Result | None
    error: str

    @property
    def key(self) -> dict[str, Any]:
        return self.configuration._asdict() | {name: self.split[name] for name in ("seed", "fold")}

    @property
    def status(self) -> str:
        return "ok" if self.result else "failed" if self.error else "pending"

    @property
    def predictions(self) -> Predictions:
        assert self.result is not None
        return self.predicted_as(self.result["probabilities"])

    def predicted_as(self, probabilities: np.ndarray) -> Predictions:
        truth = self.study["labels"][self.split["test"]]
        return Predictions(truth, probabilities, self.study["positive"])

    @cached_property
    def scores(self) -> np.ndarray:
        return all_metrics(self.predictions)


def all_metrics(predictions: Predictions) -> np.ndarray:
    return np.array([metric.score(predictions) for metric in METRICS.values()], float)


def read_index(folder: RunFolder) -> dict[str, Any]:
    index = folder.read("cells")
    for study in index["studies"]:
        study["labels"] = np.array(study["labels"])
        study |= {n: np.array(study[n], object) for n in ("samples", "classes", "groups")}
        study["technical"] = {n: np.array(c, object) for n, c in study["technical"].items()}
    for split in index["splits"]:
        split |= {side: np.array(split[side], np.int32) for side in ("train", "test")}
    return index


def read_cells(folder: RunFolder, index: dict[str, Any]) -> list[SavedCell]:
    failures, saved, shared = (
        folder.read("failures"),
        cache(folder.results.get),
        cache(Configuration),
    )
    cells = []
    for split_at, pipeline_at, model, prediction, description in index["cells"]:
        split, pipeline = index["splits"][split_at], index["pipelines"][pipeline_at]
        names = split["dataset"], split["validation"], pipeline["ablation"], pipeline["zero_scheme"]
        about = shared(*names, model), index["studies"][split["study"]], split, pipeline
        results = saved(prediction), saved(description), failures.get(prediction, "")
        cells.append(SavedCell(*about, prediction, *results))
    return cells


def described(cells: list[SavedCell]) -> dict[tuple[str, ...], list[SavedCell]]:
    """For each pipeline, one cell of each fold whose steps have run. Its models all share those."""
    by_pipeline: dict[tuple[str, ...], dict[int, SavedCell]] = {}
    for cell in (cell for cell in cells if cell.description):
        by_pipeline.setdefault(cell.configuration[: len(PIPELINE)], {})[id(cell.split)] = cell
    return {pipeline: list(folds.values()) for pipeline, folds in by_pipeline.items()}


def descriptions(cells: list[SavedCell]) -> dict[tuple[str, ...], list[Result]]:
    return {
        pipeline: [cell.description for cell in folds if cell.description]
        for pipeline, folds in described(cells).items()
    }
