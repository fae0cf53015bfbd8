"""Two-dimensional pictures of the samples. No label enters, so none can draw false clusters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...storage.results import Result
from ..data import Data
from ..numerics.moments import Moments
from ..sources import Selection
from ..steps import PCA, Step
from ..steps.base import best_first
from .base import Operation

MAX_FEATURES, COMPONENTS, PERPLEXITY = 2000, 30, 30


@dataclass
class SampleMap(Operation):
    own_task = True

    stored: Selection
    annotations: dict[str, np.ndarray]
    steps: Sequence[Step]

    @property
    def stage(self) -> str:
        return "pca_and_tsne"

    def run(self, *inputs: Any) -> Result:
        from sklearn.manifold import TSNE

        data = Data(self.stored.read(), self.stored.features, self.annotations)
        for step in self.steps:
            data = step.apply(step.learn(data, seed=0), data)
        moments = Moments.of(data.values)
        data = data.with_values(np.nan_to_num(data.values - moments.mean))
        data = data.take_columns(best_first(moments.variance, data.features)[:MAX_FEATURES])
        pca = PCA(COMPONENTS)
        components = pca.apply(pca.learn(data, seed=0), data).values
        if components.shape[1] < 2:
            raise ValueError("there are too few features to draw.")
        tsne = TSNE(perplexity=min(PERPLEXITY, (len(data) - 1) / 3), max_iter=400, random_state=0)
        tsne.set_params(angle=0.8)
        explained = components[:, :2].var(axis=0) / data.values.var(axis=0).sum()
        return {"pca": components[:, :2], "tsne": tsne.fit_transform(components)} | {
            "explained": explained
        }
