"""Principal components, by dask-ml."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.utils.extmath import randomized_range_finder

from ...storage.blocks import block_length
from ..data import Data, Samples
from ..facts import Facts
from ..parts import Count, Share, State
from .base import Step

# As in scikit-learn, a few components of a large matrix are sought in a random subspace.
LARGE, SPARE, ROUNDS = 500, 10, 7


@dataclass(eq=False, repr=False)
class PCA(Step):
    """`n_components` is a count, or the share of variance to explain. Features are not scaled."""

    name = "pca"
    copies = 5

    n_components: Count | Share = 50

    def check(self, facts: Facts) -> Facts:
        most = self.n_components if isinstance(self.n_components, int) else facts.n_samples
        width = min(most, facts.n_features)
        return super().check(facts).transformed(negative="some from pca", n_features=width)

    def learn(self, data: Samples, seed: int) -> State:
        values, n = data.whole().values, self.n_components
        mean = values.mean(axis=0, dtype=float)
        if isinstance(n, int) and max(values.shape) > LARGE and min(values.shape) > 2 * (n + SPARE):
            by_name = np.argsort(data.features, kind="stable")  # so that column order is no matter
            centred = values.take(by_name, axis=1) - mean[by_name]
            # dask-ml's own randomised solver does not renormalise, and loses the small components.
            rough = centred.T.astype(np.float32)
            basis = randomized_range_finder(rough, size=n + SPARE, n_iter=ROUNDS, random_state=seed)
            within = _exact_components(centred @ basis, n)
            components = np.inner(within, basis)[:, np.argsort(by_name)]
        else:
            components = _exact_components(values.astype(float, copy=False), n)
        largest = np.take_along_axis(components, np.abs(components).argmax(axis=1)[:, None], axis=1)
        return {"mean": mean, "components": components * np.sign(largest)}

    def apply(self, state: State, data: Data) -> Data:
        values = (data.values - state["mean"]) @ state["components"].T
        names = np.array([f"PC{i + 1}" for i in range(values.shape[1])], object)
        return replace(data, values=values, features=names, scores={})


def _exact_components(values: np.ndarray, n: float) -> np.ndarray:
    import dask.array
    import dask.config
    from dask_ml.decomposition import PCA as DaskPCA  # takes two seconds

    # Its exact SVD wants blocks along the longer side only.
    short = min(values.shape)
    length = max(block_length(short), short)
    chunks = (length, -1) if len(values) > short else (-1, length)
    with dask.config.set(scheduler="synchronous"):
        fitted = DaskPCA(svd_solver="full").fit(dask.array.from_array(values, chunks))  # pyright: ignore
    if isinstance(n, float):
        n = int(np.searchsorted(np.cumsum(fitted.explained_variance_ratio_), n)) + 1
    return np.asarray(fitted.components_)[: min(n, max(len(values) - 1, 1))]
