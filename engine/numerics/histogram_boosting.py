"""The trees that XGBoost would grow, several times sooner.

They serve to tune XGBoost, and to find the genes worth giving it. What is reported or saved always
comes from the library itself.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xgboost

from .trees import Trees

# Past these, the kernel loses its lead or its precision.
MAX_ROWS, MAX_BINS, MAX_SCRATCH = 5000, 256, 2**24
WIDTH, SHUFFLES = 128, 16


def can_replicate(model: Any, values: np.ndarray) -> bool:
    """`model` has the parameters of our `XGBoost`."""
    scratch = (model.max_depth + 1) * values.shape[1] * min(model.max_bin, len(values))
    is_plain = model.subsample == model.colsample_bytree == 1 and not model.reg_alpha
    is_small = len(values) <= MAX_ROWS and model.max_bin <= MAX_BINS and scratch <= MAX_SCRATCH
    return is_plain and is_small and not np.isnan(values).any()


def starting_margins(labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    totals = np.bincount(labels, weights)
    return np.log(totals / totals[0])


def boosting_rounds(
    model: Any, values: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> Iterator[Trees]:
    """Yield each round's trees. Of two classes, only the second has any."""
    from ..kernels.histogram_trees import grow_histogram_tree

    cuts = _cuts(values := values.astype(np.float32), weights, model.max_bin)
    places, thresholds = _places(values, cuts), np.nextafter(cuts, np.float32(-np.inf))
    scratch = np.empty(
        (model.max_depth + 1, len(places), (len(cuts) + 1) * places.shape[2]), np.int64
    )
    limits = float(model.reg_lambda), float(model.min_child_weight), float(model.gamma)
    margins = starting_margins(labels, weights)[:, None].repeat(len(labels), axis=1)
    n_classes, truth = len(margins), np.eye(len(margins))[:, labels]
    boosted, curvature = (np.arange(1, 2), 1) if n_classes == 2 else (np.arange(n_classes), 2)
    leaf_of = np.empty((len(boosted), len(labels)), np.int64)
    for _ in range(model.n_estimators):
        p = np.exp(margins - margins.max(axis=0))
        p = (p / p.sum(axis=0))[boosted]
        gradients, hessians = (p - truth[boosted]) * weights, curvature * p * (1 - p) * weights
        nodes, roots = np.empty((2 * leaf_of.size, 3), np.int32), [0]
        for own in zip(gradients, hessians, leaf_of, strict=True):
            grown = grow_histogram_tree(
                places, *own[:2], scratch, limits, nodes[roots[-1] :], own[2]
            )
            roots.append(roots[-1] + grown)
        starts, sizes = np.array(roots[:-1]), np.diff(roots)
        feature, last_bin, left_child = nodes[: roots[-1]].T
        leaves = leaf_of + starts[:, None]
        g, h = (
            np.bincount(leaves.ravel(), side.ravel(), roots[-1]) for side in (gradients, hessians)
        )
        steps = -model.learning_rate * g / (h + model.reg_lambda + 1e-300)
        steps[starts] *= h[starts] >= model.min_child_weight  # a root can be too light to count
        margins[boosted] += steps[leaves]
        outputs = steps[:, None] * (boosted.repeat(sizes)[:, None] == np.arange(n_classes))
        left_child = left_child + starts.repeat(sizes).astype(np.int32)
        yield Trees(starts, feature.copy(), thresholds[last_bin, feature], left_child, outputs, h)


def _cuts(values: np.ndarray, weights: np.ndarray, max_bin: int) -> np.ndarray:
    """Give the library's own (cuts, features), padded with infinity.

    Its sketch is slow, and sees only the order of values. So if it cuts shuffled ranks at the same
    places whatever the shuffle, it cuts every feature without ties there too.
    """
    if np.ptp(weights):
        return _sketched(values, weights, max_bin)
    shuffles = np.random.default_rng(0).random((len(values), SHUFFLES)).argsort(axis=0)
    ranks = _sketched(shuffles.astype(np.float32), weights, max_bin)
    if (ranks != ranks[:, :1]).any() or np.isinf(ranks).any():
        return _sketched(values, weights, max_bin)
    ordered = np.sort(np.ascontiguousarray(values.T))
    cuts = np.ascontiguousarray(ordered[:, ranks[:, 0].astype(int)].T)
    if (tied := (ordered[:, 1:] == ordered[:, :-1]).any(axis=1)).any():
        own = _sketched(values.compress(tied, axis=1), weights, max_bin)
        cuts = np.pad(cuts, [(0, max(len(own) - len(cuts), 0)), (0, 0)], constant_values=np.inf)
        cuts[:, tied] = np.inf
        cuts[: len(own), tied] = own
    return cuts


def _sketched(values: np.ndarray, weights: np.ndarray, max_bin: int) -> np.ndarray:
    binned = xgboost.QuantileDMatrix(values, weight=weights, max_bin=max_bin, nthread=1)
    ends, found = binned.get_quantile_cut()
    # A feature's first and last entries only bound its values.
    first, last = ends[:-1].astype(int) + 1, ends[1:].astype(int) - 1
    at = first + np.arange(max((last - first).max(), 1))[:, None]
    return np.where(at < last, found.take(at, mode="clip"), np.float32(np.inf))


def _places(values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    (n_rows, n_features), blocks = values.shape, -(-values.shape[1] // WIDTH)
    width = -(-n_features // blocks)
    bins = np.zeros((n_rows, blocks * width), np.uint8)
    for cut in cuts:
        bins[:, :n_features] += values >= cut
    by_block = np.ascontiguousarray(bins.reshape(n_rows, blocks, width).swapaxes(0, 1), np.uint16)
    return by_block * np.uint16(width) + np.arange(width, dtype=np.uint16)
