"""MICRO-AI's attention over genes (its equations 8 and 9)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from ..data import Data, Samples
from ..facts import Facts
from ..numerics.attention_network import train_attention
from ..numerics.moments import Moments, z_scores
from ..parts import Count, Share, State, portion
from .base import Filter, best_first
from .selection.mutual_info import mutual_information


@dataclass(eq=False, repr=False)
class Attention(Filter):
    """Score each gene from its statistics, and keep the top `keep`, a count or a share.

    Scores average 1. They stay with the genes, and weight their importances in elimination.
    """

    name = "attention"
    cost = 6
    copies = 4
    reads_labels = True

    keep: Count | Share = 1000
    dimensions: Count = 64

    def check(self, facts: Facts) -> Facts:
        return replace(super().check(facts), n_features=portion(self.keep, facts.n_features))

    def learn(self, data: Samples, seed: int) -> State:
        by_name = np.argsort(data.features, kind="stable")  # float32 sums depend on the order
        data = data.whole().take_columns(by_name)
        moments = Moments.of(data.values)
        scaled = ((data.values - moments.mean) / moments.divisor).astype(np.float32)
        squared = scaled * scaled
        shape = (squared * scaled).mean(axis=0), (squared * squared).mean(axis=0)
        information = mutual_information(data, seed)
        statistics = np.column_stack([moments.mean, np.sqrt(moments.variance), *shape, information])
        statistics = z_scores(statistics).astype(np.float32)
        labels = np.unique(data.labels, return_inverse=True)[1]
        logits = train_attention(statistics, scaled, labels, self.dimensions, seed).astype(float)
        kept = best_first(logits, data.features)[: portion(self.keep, len(logits))]
        scores = len(logits) * softmax(logits)
        return {"columns": np.sort(by_name[kept]), "scores": scores[np.argsort(by_name)]}

    def apply(self, state: State, data: Data) -> Data:
        return super().apply(state, data.with_scores(attention=state["scores"]))
