"""`keep: auto`, which is RFECV: the size at which a forest scores best on the inner splits."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...storage.results import Result
from ..keys import derive_seed
from ..numerics.forest import SortedColumns
from ..parts import Part, State
from ..steps.selection.base import Ranking, Select
from .base import Operation, Unsaved
from .choosing import Criterion

TREES = 100


@dataclass
class Survey(Operation):
    """On one inner split, rank once and score every size."""

    own_task = True
    step: Select
    truth: np.ndarray
    criterion: Criterion

    @property
    def part(self) -> Part:
        return self.step

    def run(self, *inputs: Any) -> Result:
        (fold,) = inputs
        sizes = self.step.sizes_to_try(len(fold.train.features))
        test = np.ascontiguousarray(fold.test.values, np.float32)
        training, rankings, scores = None, [], []
        for size, ranking in zip(sizes, self.step.rank(fold.train, sizes, fold.seed), strict=True):
            if not len(ranking.columns):
                raise ValueError("no feature is left. Loosen this step.")
            if not (forest := ranking.forest):
                training = training or SortedColumns(fold.train.values, fold.train.labels)
                forest = training.grow(TREES, derive_seed(fold.seed, size), columns=ranking.columns)
            probabilities = forest.predict(test)
            absent = self.criterion.n_classes - probabilities.shape[1]
            scores.append(
                self.criterion.score(self.truth, np.pad(probabilities, [(0, 0), (0, absent)]))
            )
            rankings.append(ranking.columns.astype(np.int32))
        ends = np.cumsum([len(ranking) for ranking in rankings])
        found = {"scores": np.array(scores), "rankings": np.concatenate(rankings), "ends": ends}
        return {"sizes": sizes} | found


@dataclass
class ChooseKeep(Operation):
    criterion: Criterion

    def run(self, *inputs: Any) -> Result:
        curves = [dict(zip(survey["sizes"], survey["scores"], strict=True)) for survey in inputs]
        sizes = sorted(set(curves[0]).intersection(*curves))
        best = self.criterion.best([[curve[size] for curve in curves] for size in sizes])
        return {"parameters": {"keep": sizes[best]}}


class ReadSurvey(Unsaved):
    """An inner split's state at the chosen size, without ranking again."""

    def run(self, *inputs: Any) -> State:
        survey, choice = inputs
        rankings = np.split(survey["rankings"], survey["ends"])
        return Ranking(rankings[survey["sizes"].index(choice["parameters"]["keep"])]).state()
