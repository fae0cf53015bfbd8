"""SHAP values (Lundberg and Lee 2017), from the shap library."""

from typing import Any, NamedTuple

import numpy as np

from ..classifier import Classifier, over_all_classes
from ..data import Data
from ..models.base import Additive
from ..numerics.trees import LEAF, Trees
from .players import Players

BACKGROUND, FEW_BACKGROUND = 10, 4  # training rows; the second for over `MANY` features
MANY = 200
MAX_EXHAUSTIVE = 8  # features whose every subset is tried


class Shap(NamedTuple):
    """`base` and the sum of all features' values give `output`."""

    columns: np.ndarray
    values: np.ndarray  # (rows, columns, classes); features that are not among them add the rest
    base: np.ndarray  # (classes,)
    rest: np.ndarray  # (rows, classes)
    unit: str
    method: str


def shap_values(classifier: Classifier, train: Data, rows: np.ndarray, seed: int) -> Shap:
    model = classifier.alone
    if not (additive := model and model.additive(classifier.states[0])):
        return _model_agnostic(Players(classifier, train), rows, seed)
    values, base, method = _exact(additive, train.values, rows)
    if len(classifier.present) == 2 and additive.unit == "log-odds":
        # The log-odds of the second class against the first, and their mirror image.
        mirror = np.array([[-1, 1]] if len(base) == 1 else [[1, -1], [-1, 1]])
        values, base = values @ mirror, base @ mirror
    values, base = (
        over_all_classes(v, classifier.present, classifier.n_classes) for v in (values, base)
    )
    rest = np.zeros((len(rows), len(base)))
    return Shap(np.arange(rows.shape[1]), values, base, rest, additive.unit, method)


def _exact(additive: Additive, train: np.ndarray, rows: np.ndarray) -> tuple[Any, Any, str]:
    import shap.maskers

    terms = additive.terms
    if isinstance(terms, np.ndarray):
        masker = shap.maskers.Independent(train.mean(axis=0, dtype=float)[None])
        explainer: Any = shap.LinearExplainer((terms.T, np.zeros(terms.shape[1])), masker)
    else:
        # Without background data, which in shap 0.51 does not add up for XGBoost.
        explainer = shap.TreeExplainer(_for_shap(terms) if isinstance(terms, Trees) else terms)
    values = np.asarray(explainer.shap_values(rows), float).reshape(*rows.shape, -1)
    return values, np.ravel(explainer.expected_value) + additive.offset, type(explainer).__name__


def _for_shap(trees: Trees) -> dict[str, Any]:
    cover, found = trees.cover.astype(float), []
    for node in np.flatnonzero(trees.feature != LEAF)[::-1]:
        cover[node] = cover[trees.left_child[node]] + cover[trees.left_child[node] + 1]
    for nodes in map(slice, trees.roots, [*trees.roots[1:], None]):
        is_leaf, left = trees.feature[nodes] == LEAF, trees.left_child[nodes] - nodes.start
        left, right = np.where(is_leaf, LEAF, [left, left + 1])
        found.append(
            {"children_left": left, "children_right": right, "children_default": left}
            | {"features": trees.feature[nodes], "thresholds": trees.threshold[nodes].astype(float)}
            | {"values": trees.outputs[nodes], "node_sample_weight": cover[nodes]}
        )
    return {"trees": found, "input_dtype": np.float32}


def _model_agnostic(players: Players, rows: np.ndarray, seed: int) -> Shap:
    """Features that are not players act as one more, whose value says which row they come from."""
    import shap.maskers

    train, n_players = players.train, len(players.columns)
    size = max(BACKGROUND if n_players <= MANY else FEW_BACKGROUND, len(set(train.labels)))
    by_class = np.lexsort((np.random.default_rng(seed).random(len(train)), train.labels))
    background = by_class[((np.arange(size) + 0.5) * len(train) / size).astype(int)]
    known = np.vstack([train.values[background], rows]).astype(float)
    source = np.arange(len(known)) * (not players.are_all)
    game = np.column_stack([known[:, players.columns], source])

    def play(values: np.ndarray) -> np.ndarray:
        return players.probabilities(values[:, :-1], known, values[:, -1].astype(int))

    masker = shap.maskers.Independent(game[:size], max_samples=size)
    if n_players <= MAX_EXHAUSTIVE:
        explainer, budget = shap.ExactExplainer(play, masker), 2 ** (n_players + 1)
    else:
        explainer = shap.PermutationExplainer(play, masker, seed=seed)
        budget = max(2 * n_players + 3, MANY)
    found: Any = explainer(game[size:], max_evals=budget, batch_size=budget, silent=True)
    values, base = found.values, found.base_values[0]
    method = type(explainer).__name__
    return Shap(players.columns, values[:, :-1], base, values[:, -1], "probability", method)
