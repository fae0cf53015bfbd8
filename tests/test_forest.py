"""Our forest, held to scikit-learn's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss
from sklearn.tree import DecisionTreeClassifier
from studies import labelled

from omicsweep.engine.numerics.forest import SortedColumns


def bootstrap_weights(n, seed):
    """With a class for each row, the root's class totals are the first tree's bootstrap counts."""
    return SortedColumns(np.zeros((n, 1)), np.arange(n)).grow(1, seed).class_totals[0]


def gini(totals):
    return totals.sum() - (totals**2).sum() / totals.sum()


@given(st.integers(0, 10**6), st.integers(8, 200), st.integers(0, 40), st.integers(1, 3))
@pytest.mark.parametrize("features", [4, 37])
def test_every_split_is_as_good_as_scikit_learns(features, seed, n, with_ties, min_leaf):
    data = labelled(n, features, seed=seed)
    values = np.where(np.arange(features) < with_ties, data.values.round(), data.values).astype(
        "f4"
    )
    tree = SortedColumns(values, data.labels).grow(1, seed, max_features=1.0, min_leaf=min_leaf)
    weights = bootstrap_weights(n, seed)
    pending = [(0, np.flatnonzero(weights))]
    while pending:
        node, rows = pending.pop()
        expected = np.bincount(data.labels[rows], weights[rows], minlength=3)
        np.testing.assert_allclose(tree.class_totals[node], expected)
        stump = DecisionTreeClassifier(max_depth=1, min_samples_leaf=min_leaf)
        stump = stump.fit(values[rows], data.labels[rows], weights[rows]).tree_
        if tree.feature[node] < 0:
            assert stump.node_count == 1 or np.count_nonzero(expected) == 1
            continue
        left = tree.left_child[node]
        ours = gini(tree.class_totals[left]) + gini(tree.class_totals[left + 1])
        theirs = stump.impurity[1:] @ stump.weighted_n_node_samples[1:]
        assert ours == pytest.approx(theirs if stump.node_count > 1 else gini(expected), abs=1e-8)
        goes_left = values[rows, tree.feature[node]] <= tree.threshold[node]
        pending += [(left, rows[goes_left]), (left + 1, rows[~goes_left])]


def test_importances_and_probabilities_agree_as_well_as_two_seeds_do():
    X, y = load_digits(return_X_y=True)
    train, test = slice(400), slice(400, 900)
    first, second = (
        RandomForestClassifier(300, random_state=s).fit(X[train], y[train]) for s in (0, 1)
    )
    ours = SortedColumns(X[train], y[train]).grow(300, seed=0)
    for theirs, other, mine in (
        (first.feature_importances_, second.feature_importances_, ours.importances),
        (first.predict_proba(X[test]), second.predict_proba(X[test]), ours.predict(X[test])),
    ):
        assert np.abs(mine - theirs).mean() < 1.25 * np.abs(other - theirs).mean()
    expected = log_loss(y[test], first.predict_proba(X[test]))
    assert log_loss(y[test], ours.predict(X[test])) == pytest.approx(expected, rel=0.03)


def test_the_bootstrap_is_uniform():
    draws = np.array([bootstrap_weights(50, seed) for seed in range(400)])
    assert (draws.sum(axis=1) == 50).all()
    assert np.abs(draws.mean(axis=0) - 1).max() < 0.2
    assert (draws == 0).mean() == pytest.approx(0.98**50, abs=0.01)


def test_constant_features_give_the_class_frequencies():
    forest = SortedColumns(np.ones((40, 3)), np.arange(40) % 2).grow(200, seed=0)
    np.testing.assert_allclose(forest.predict(np.ones((1, 3))), [[0.5, 0.5]], atol=0.03)
    assert not forest.importances.any()


def test_balanced_classes_match_scikit_learns():
    data, test = labelled(300, n_classes=10), labelled(300, n_classes=10, seed=1).values
    labels = np.minimum(data.labels, 2)
    first, second = (
        RandomForestClassifier(300, class_weight="balanced", random_state=seed)
        .fit(data.values, labels)
        .predict_proba(test)
        for seed in (0, 1)
    )
    forest = SortedColumns(data.values, labels).grow(300, 0, class_weights=1 / np.bincount(labels))
    assert np.abs(forest.predict(test) - first).mean() < 1.25 * np.abs(second - first).mean()
