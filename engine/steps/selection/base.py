"""Feature selection: rank once, and read every `keep` from the ranking."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, Self

import numpy as np

from ....storage.errors import InputError
from ...data import Data, Samples
from ...facts import Facts
from ...numerics.forest import Forest
from ...parts import Count, Share, State, portion
from ..base import Filter, best_first

AUTO_STEP = 0.2


@dataclass(frozen=True)
class Ranking:
    columns: np.ndarray  # best first
    counts: dict[str, int] = field(default_factory=dict)
    forest: Forest | None = None  # one grown on exactly these columns, if the method has it

    def state(self) -> State:
        rank = np.argsort(self.columns) + 1
        return {"columns": np.sort(self.columns), "rank": rank, "counts": self.counts}


@dataclass(eq=False, repr=False)
class Select(Filter):
    """`keep` is a count if it is a whole number, a share if not, or `auto` for the inner folds."""

    name = "select"
    method: ClassVar[str]
    path_parameters = ("keep",)
    reads_labels = True

    keep: Count | Share | Literal["auto"] = 0.6

    @property
    def stage(self) -> str:
        return self.method

    @property
    def chooses(self) -> bool:
        return self.keep == "auto"

    def rank(self, data: Samples, sizes: Sequence[int], seed: int) -> Iterator[Ranking]:
        """For each of the descending `sizes`, give at most that many columns."""
        ranking = self.order(data, seed)
        return (replace(ranking, columns=ranking.columns[:size]) for size in sizes)

    def order(self, data: Samples, seed: int) -> Ranking:
        """Rank all features at once. A method implements this or `rank`."""
        raise NotImplementedError

    def sizes_to_try(self, n_features: int) -> list[int]:
        return ladder(n_features, AUTO_STEP)

    def check(self, facts: Facts) -> Facts:
        kept = facts.n_features if self.keep == "auto" else portion(self.keep, facts.n_features)
        return replace(super().check(facts), n_features=kept)

    def learn(self, data: Samples, seed: int) -> State:
        return self.learn_path([self], data, seed)[0]

    @classmethod
    def learn_path(cls, steps: Sequence[Self], data: Samples, seed: int) -> list[State]:
        sizes = [portion(s.keep, len(data.features)) for s in steps if s.keep != "auto"]
        if len(sizes) < len(steps):
            raise InputError("keep: auto needs a sweep's inner folds. Here, tune keep in a search.")
        distinct = sorted(set(sizes), reverse=True)
        rankings = zip(distinct, steps[0].rank(data, distinct, seed), strict=True)
        states = {size: ranking.state() for size, ranking in rankings}
        return [states[size] for size in sizes]

    def apply(self, state: State, data: Data) -> Data:
        return super().apply(state, data).with_scores(rank=state["rank"])


def ladder(n_features: int, step: int | float) -> list[int]:
    """Give descending sizes from `n_features` to 1, each `step` (a count or share) below the last.

    The rungs are counted up from 1, so that splits with different numbers of features share them.
    """
    sizes = [1]
    while sizes[-1] < n_features:
        last = sizes[-1]
        above = (last // step + 1) * step if isinstance(step, int) else last / max(1 - step, 1e-9)
        sizes.append(min(max(int(above), last + 1), n_features))
    return sizes[::-1]


def sparse_ranking(weights: np.ndarray, fallback: np.ndarray, data: Samples, what: str) -> Ranking:
    """Put features with a weight first. Order the rest by `fallback`, never by their position."""
    weighted, rest = (best_first(scores, data.features) for scores in (weights, fallback))
    columns = np.concatenate([weighted[weights[weighted] > 0], rest[weights[rest] <= 0]])
    return Ranking(columns, {f"features with {what}": int((weights > 0).sum())})
