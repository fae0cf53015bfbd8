"""A run's cells, read back from its folder."""

import sys
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...engine.metrics import METRICS, Predictions
from ...storage.results import Result
from ...storage.run_folder import RunFolder

SCOPE = ["dataset", "validation"]  # scores are comparable only within one of these
PIPELINE = [*SCOPE, "ablation", "zero_scheme"]
CONFIGURATION = [*PIPELINE, "model"]
FEATURE_LISTS = {"features", "attention_features"}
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


@dataclass(frozen=True, eq=False, slots=True)
class SavedCell:
    configuration: Configuration
    study: dict[str, Any]
    evaluation: dict[str, Any]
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


def all_metrics(predictions: Predictions) -> np.ndarray:
    return np.array([metric.score(predictions) for metric in METRICS.values()], float)


def read_index(folder: RunFolder) -> dict[str, Any]:
    index = folder.read("cells", _compact)
    for study in index["studies"]:
        study["labels"] = np.array(study["labels"])
        study |= {n: np.array(study[n], object) for n in ("samples", "classes", "groups")}
        study["technical"] = {n: np.array(c, object) for n, c in study["technical"].items()}
    return index


def _compact(entry: dict[str, Any]) -> dict[str, Any]:
    """Shrink each split as it is parsed: there may be a hundred thousand."""
    if isinstance(entry.get("evaluation"), int) and "train" in entry:
        entry |= {side: np.array(entry[side], np.int32) for side in ("train", "test")}
    return entry


def read_cells(folder: RunFolder, index: dict[str, Any]) -> list[SavedCell]:
    failures, shared, one_copy = folder.read("failures"), cache(Configuration), cache(lambda x: x)

    @cache
    def saved(key: str) -> Result | None:
        result = folder.results.get(key)
        for name in FEATURE_LISTS & (result or {}).keys():
            assert result
            result[name] = one_copy(tuple(map(sys.intern, result[name])))
        return result

    cells = []
    for split_at, pipeline_at, model, prediction, description in index.pop("cells"):
        split, pipeline = index["splits"][split_at], index["pipelines"][pipeline_at]
        evaluation = index["evaluations"][split["evaluation"]]
        names = (
            evaluation["dataset"],
            evaluation["validation"],
            pipeline["ablation"],
            pipeline["zero_scheme"],
        )
        about = (
            shared(*names, model),
            index["studies"][evaluation["study"]],
            evaluation,
            split,
            pipeline,
        )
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
