"""Ranking by XGBoost's gain."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from xgboost.callback import TrainingCallback

from ...data import Samples
from ...models import XGBoost
from ...numerics.histogram_boosting import boosting_rounds, can_replicate
from ...numerics.trees import LEAF
from ...parts import Count, Share
from .anova import f_statistics
from .base import Ranking, Select, sparse_ranking

WIDE = 4  # features for each sample; with fewer, most get a split, and screening saves nothing


@dataclass(eq=False, repr=False)
class XGBoostGain(Select):
    """The mean gain of each feature's splits. Boosting stops at the first round without a split."""

    method = "xgboost"
    cost = 10
    accepts_missing = True
    copies = 3

    n_estimators: Count = 100
    max_depth: Count = 6
    learning_rate: Share = 0.3
    max_bin: Annotated[int, Field(ge=2)] = 16

    def order(self, data: Samples, seed: int) -> Ranking:
        model = XGBoost(self.n_estimators, self.max_depth, self.learning_rate, self.max_bin)
        labels = np.unique(data.labels, return_inverse=True)[1]
        by_name = np.argsort(data.features, kind="stable")  # XGBoost breaks ties by position
        training = data.whole().take_columns(by_name).annotated({"label": labels})
        if len(by_name) > WIDE * len(labels) and can_replicate(model, training.values):
            # Without the features that no tree splits on, the library grows the same trees.
            rounds = boosting_rounds(model, training.values, labels, np.ones(len(labels)))
            splitting = takewhile(lambda trees: len(trees.feature) > len(trees.roots), rounds)
            used = np.unique(np.concatenate([[0], *(trees.feature for trees in splitting)]))
            used = used[used != LEAF]
            by_name, training = by_name[used], training.take_columns(used)
        booster = model.train(training, seed, [_StopWithoutSplits()])
        gains = np.zeros(len(data.features))
        for name, gain in booster.get_score(importance_type="gain").items():
            gains[by_name[int(name.removeprefix("f"))]] = gain
        return sparse_ranking(gains, f_statistics(data), data, "gain")


class _StopWithoutSplits(TrainingCallback):
    def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
        return not model[epoch : epoch + 1].get_score()
