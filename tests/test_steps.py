from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import gmean
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from studies import labelled, simulate

from omicsweep.engine import steps
from omicsweep.engine.steps import SELECT_METHODS, STEPS, correlation_filter
from omicsweep.storage import InputError, blocks

SCHEMES = ["half_min", "pseudocount", "multiplicative"]


@pytest.fixture(params=[*STEPS.values(), *SELECT_METHODS.values()], ids=lambda s: s.__name__)
def step(request):
    return request.param()


@pytest.fixture
def data():
    data = labelled()
    annotations = {"batch": np.array(["x", "y"] * 45, object), "scale": np.full(90, "counts")}
    return data.with_values(np.exp(data.values)).annotated(annotations)


def fit_apply(step, data):
    return step.apply(step.learn(data, 0), data)


class TestEveryStep:
    def test_treats_each_row_alone(self, step, data):
        state = step.learn(data, 0)
        alone = [step.apply(state, data.take_rows(slice(i, i + 1))).values for i in range(5)]
        np.testing.assert_allclose(np.vstack(alone), step.apply(state, data).values[:5], atol=1e-9)

    def test_leaves_its_input_alone(self, step, data):
        before = deepcopy(data)
        fit_apply(step, data)
        np.testing.assert_array_equal(data.values, before.values)

    def test_gives_the_same_in_blocks(self, step, data, monkeypatch):
        whole = fit_apply(step, data)
        monkeypatch.setattr(blocks, "BLOCK_VALUES", 85)
        np.testing.assert_allclose(fit_apply(step, data).values, whole.values, atol=1e-9)

    def test_ignores_column_order(self, step, data):
        plain = fit_apply(step, data)
        shuffled = fit_apply(step, data.take_columns(np.random.default_rng(0).permutation(12)))
        plain, shuffled = (
            side.take_columns(np.argsort(side.features)) for side in (plain, shuffled)
        )
        assert list(shuffled.features) == list(plain.features)
        np.testing.assert_allclose(shuffled.values, plain.values, atol=1e-9)

    def test_works_in_a_scikit_learn_pipeline(self, step):
        matrix, samples = simulate(effect=3)
        pipeline = make_pipeline(clone(step), StandardScaler(), LogisticRegression())
        search = GridSearchCV(pipeline, {"logisticregression__tol": [1e-3, 1e-4]}, cv=3)
        assert search.fit(matrix + 1, samples["kind"]).best_score_ > 0.5
        frame = step.set_output(transform="pandas").fit_transform(matrix + 1, samples["kind"])
        assert list(frame.columns) == list(step.get_feature_names_out())
        assert frame.index.equals(matrix.index)


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        ("half_min", [[0.2, 0.8, 0.25], [0.1, 0.5, 0.5]]),
        ("pseudocount", np.array([[0.2, 0.8, 0], [0, 0.5, 0.5]]) + 1e-6),
        ("multiplicative", [[0.174, 0.696, 0.13], [0.13, 0.435, 0.435]]),
    ],
)
def test_zero_schemes_on_a_worked_example(scheme, expected):
    counts = np.array([[2, 8, 0, 0], [0, 3, 3, 0]])
    np.testing.assert_allclose(steps.Zeros(scheme).fit_transform(counts), expected)


def test_multiplicative_delta_is_at_most_half_an_even_share():
    replaced = steps.Zeros("multiplicative").fit_transform([[1, 0], [0, 1]])
    np.testing.assert_allclose(replaced, [[0.75, 0.25], [0.25, 0.75]])


@pytest.mark.parametrize("scheme", SCHEMES)
def test_counts_percentages_and_fractions_agree(scheme):
    counts = simulate()[0].to_numpy()
    shares = counts / counts.sum(axis=1, keepdims=True)
    results = [steps.Zeros(scheme).fit_transform(x) for x in (counts, shares, 100 * shares)]
    np.testing.assert_allclose(results[1], results[0])
    np.testing.assert_allclose(results[2], results[0])


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_sample_of_only_unseen_features_stays_finite(scheme):
    pipeline = make_pipeline(steps.Zeros(scheme), steps.CLR()).fit([[1, 2, 0], [3, 1, 0]])
    assert np.isfinite(pipeline.transform([[0, 0, 5]])).all()


def test_bad_input_is_refused_in_scikit_learn_too():
    with pytest.raises(InputError, match="negative"):
        steps.Zeros().fit([[1, 2]]).transform([[1, -2]])
    with pytest.raises(InputError, match="threshold is 7"):
        steps.CorrelationFilter(7).fit(np.eye(3))


def test_clr(data):
    expected = np.log(data.values / gmean(data.values, axis=1, keepdims=True))
    np.testing.assert_allclose(steps.CLR().fit_transform(data.values), expected)


def test_prevalence_filter_keeps_a_feature_at_the_limit():
    values = np.tri(10)
    assert steps.PrevalenceFilter(0.3).fit_transform(values).sum(axis=0).min() == 3


@given(st.integers(0, 1000), st.sampled_from([0, 1e6]))
def test_standardize_matches_scikit_learn(seed, offset):
    values = labelled(seed=seed).values + offset
    values[:, 0], values[::7, 1] = 0.1, np.nan
    expected = StandardScaler().fit_transform(values)
    np.testing.assert_allclose(steps.Standardize().fit_transform(values), expected, atol=1e-7)


@given(st.integers(0, 1000), st.floats(0.2, 0.95), st.integers(1, 40))
def test_correlation_filter_matches_the_plain_rule(seed, threshold, block):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(20, 4)) @ rng.normal(size=(4, 30)) + rng.normal(size=(20, 30))
    r, expected = np.abs(np.corrcoef(values.T)), []
    for column in np.argsort(-values.var(axis=0)):
        if not (r[column, expected] > threshold).any():
            expected.append(column)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(correlation_filter, "BLOCK", block)
        kept = steps.CorrelationFilter(threshold).fit(values).state_["columns"]
    assert list(kept) == sorted(expected)


def test_correlation_filter_breaks_near_ties_by_name(data):
    column = data.values[:, 0]
    twins = np.column_stack([column * (1 + 1e-13), column, np.ones(len(column))])
    twins = replace(data, values=twins, features=np.array(["z", "a", "flat"], object))
    assert list(fit_apply(steps.CorrelationFilter(), twins).features) == ["a", "flat"]


@pytest.mark.parametrize("method", SELECT_METHODS.values())
def test_selection_finds_the_markers_and_paths_equal_single_fits(method):
    data = labelled(240, features=30)
    path = [method(keep=keep) for keep in (3, 0.4, 1, 1.0, 500)]
    states = method.learn_path(path, data, 0)
    assert [len(state["columns"]) for state in states] == [3, 12, 1, 30, 30]
    assert list(states[0]["columns"]) == [0, 1, 2]
    for step, state in zip(path, states, strict=True):
        np.testing.assert_equal(step.learn(data, 0), state)


@pytest.mark.parametrize("share", [0.25, 7])
def test_elimination_rounds_do_not_depend_on_keep(share):
    data = labelled(features=40)
    path = [steps.RFEForest(keep, step=share, n_estimators=10) for keep in range(1, 41, 3)]
    states = steps.RFEForest.learn_path(path, data, 0)
    for step, state, larger in zip(path, states, states[1:], strict=False):
        np.testing.assert_equal(step.learn(data, 0), state)
        assert set(state["columns"]) < set(larger["columns"])


def test_elimination_keeps_what_scikit_learns_keeps():
    data = labelled(200, features=14, n_classes=6)
    theirs = RFE(RandomForestClassifier(50, random_state=0), n_features_to_select=6)
    expected = theirs.fit(data.values, data.labels).get_support(indices=True)
    assert list(steps.RFEForest(6).learn(data, 0)["columns"]) == list(expected)
