import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import approx_fprime
from sklearn.decomposition import PCA
from sklearn.feature_selection import RFE, f_classif, mutual_info_classif
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from studies import ROOT, labelled
from xgboost import XGBClassifier

from omicsweep.engine import steps
from omicsweep.engine.numerics.attention_network import Network
from omicsweep.engine.steps.selection.anova import f_statistics
from omicsweep.engine.steps.selection.base import ladder
from omicsweep.engine.steps.selection.mutual_info import mutual_information

DATA = ROOT.parent / "shared/data"


def gappy(seed=0, n=40, features=9):
    rng = np.random.default_rng(seed)
    return np.where(rng.random((n, features)) < 0.15, np.nan, rng.normal(5, 2, (n, features)))


def ranked(state):
    return list(state["columns"][np.argsort(state["rank"])])


@pytest.mark.skipif(not DATA.exists(), reason="needs R's results in ../shared/data")
@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("combat", steps.ComBat()),
        ("combat_ref2", steps.ComBat(reference=2)),
        ("gaps_combat", steps.ComBat()),
        ("quantile", steps.Quantile()),
        ("gaps_quantile", steps.Quantile()),
    ],
)
def test_results_match_r(name, step):
    def read(path):
        return pd.read_csv(DATA / path, sep="\t", index_col=0)

    source = "reference/bladder500_gaps.tsv.gz" if "gaps" in name else "bladderbatch/matrix.tsv.gz"
    values = read(source).head(500).T
    batch = {"batch": read("bladderbatch/samples.tsv")["batch"][values.index]}
    ours = step.fit_transform(values, **batch) if "combat" in name else step.fit_transform(values)
    np.testing.assert_allclose(ours, read(f"reference/bladder500_{name}.tsv.gz").T, atol=1e-3)


def test_log_follows_the_scale_and_never_logs_twice():
    counts = np.array([[0, 100, 300], [0, 1000, 3000]])
    logs = steps.Log().fit_transform(counts)
    np.testing.assert_allclose(logs, np.log2([[1, 250_001, 750_001]] * 2))
    np.testing.assert_array_equal(steps.Log().fit_transform(logs), logs)
    linear = [[-0.5, 62.5, np.nan], [1022.5, 14.5, 0.5]]
    expected = [[np.log2(1.5), 6, np.nan], [10, 4, 1]]
    np.testing.assert_allclose(steps.Log(offset=1.5).fit_transform(linear), expected)


def test_quantile_averages_ties_and_uses_the_training_reference():
    step = steps.Quantile().fit([[1, 2, 3], [9, 3, 6]])
    rows = [[50, 70, 60], [1, 1, 2], [np.nan, 8, 7]]
    np.testing.assert_allclose(step.transform(rows), [[2, 6, 4], [3, 3, 6], [np.nan, 6, 2]])


@given(st.integers(0, 1000))
def test_filters_and_the_median_match_their_libraries(seed):
    values = gappy(seed, features=10)

    def kept(step):
        return list(step.fit(values).state_["columns"])

    mad = stats.median_abs_deviation(values, nan_policy="omit")
    assert kept(steps.MADFilter(0.4)) == sorted(np.argsort(-mad)[:4])
    assert kept(steps.VarianceFilter(0.1)) == sorted(np.argsort(np.nanvar(values, axis=0))[1:])
    assert kept(steps.DropMissing(0.15)) == list(np.flatnonzero(np.isnan(values).sum(axis=0) <= 6))
    np.testing.assert_allclose(
        steps.Impute().fit_transform(values),
        SimpleImputer().set_params(strategy="median").fit_transform(values),
    )


@given(st.integers(0, 1000), st.sampled_from([1, 4, 10]))
def test_knn_imputation_matches_scikit_learn_with_gaussian_weights(seed, k):
    def gaussian(distances):
        return np.exp(-(distances**2) / (2 * np.median(distances, axis=1, keepdims=True) ** 2))

    train, test = gappy(seed), gappy(seed + 1, n=12)
    train[:10, 5:8] = test[:4, 5:7] = np.nan
    expected = KNNImputer(n_neighbors=k, weights=gaussian).fit(train).transform(test)
    np.testing.assert_allclose(steps.Impute("knn", k).fit(train).transform(test), expected)


@pytest.mark.parametrize("shape", [(60, 8), (15, 200)])
@pytest.mark.parametrize("n_components", [3, 0.8])
def test_pca_matches_scikit_learn(shape, n_components):
    train, test = np.random.default_rng(0).normal(3, 1, (2, *shape))
    expected = PCA(n_components, svd_solver="full").fit(train).transform(test)
    np.testing.assert_allclose(steps.PCA(n_components).fit(train).transform(test), expected)


@pytest.mark.parametrize("shape", [(600, 80), (80, 600)])
def test_pca_of_a_large_matrix_finds_small_components_beside_large_ones(shape):
    rng = np.random.default_rng(0)
    signal = rng.normal(size=(shape[0], 5)) * [3000, 300, 30, 3, 1] @ rng.normal(size=(5, shape[1]))
    values = pd.DataFrame(signal + rng.normal(0, 0.3, shape)).add_prefix("f")
    expected = PCA(5, svd_solver="full").fit_transform(values)
    found = steps.PCA(5).fit_transform(values)
    np.testing.assert_allclose(found, expected, atol=0.01)
    np.testing.assert_allclose(steps.PCA(5).fit_transform(values.iloc[:, ::-1]), found, atol=1e-6)


class TestComBat:
    @staticmethod
    def batches(names, n=60, seed=0):
        rng = np.random.default_rng(seed)
        batch = np.repeat(names, n)
        effects = rng.normal(0, 2, (len(names), 100)), rng.uniform(0.5, 2, (len(names), 100))
        shift, stretch = (effect.repeat(n, axis=0) for effect in effects)
        return 8 + shift + stretch * rng.normal(size=shift.shape), batch

    def test_known_and_new_batches_are_moved_to_the_training_mean_and_sd(self):
        values, batch = self.batches(["a", "b", "new"])
        old = batch != "new"
        step = steps.ComBat().fit(values[old], batch=batch[old])
        corrected = step.transform(values, batch=batch)
        for name in ("a", "b", "new"):
            own = corrected[batch == name]
            assert np.abs(own.mean(axis=0) - values[old].mean(axis=0)).mean() < 0.1
            assert np.abs(own.std(axis=0) / step.state_["sd"] - 1).mean() < 0.1
        np.testing.assert_array_equal(step.transform(values[:1], batch=["a"]), corrected[:1])
        np.testing.assert_array_equal(step.transform(values[-3:], batch=["new"] * 3), values[-3:])

    def test_a_covariates_effect_is_kept_though_batches_differ_in_it(self):
        values, batch = self.batches(["a", "b"], n=200)
        age = np.random.default_rng(1).normal(np.where(batch == "a", 40, 60), 8)
        values += 0.2 * age[:, None]
        covariates = pd.DataFrame({"age": age, "same": batch, "sex": ["f", "m"] * 200})
        step = steps.ComBat(covariates=list(covariates))
        kept = step.fit_transform(values, batch=batch, covariates=covariates)
        erased = steps.ComBat().fit_transform(values, batch=batch)
        assert np.polyfit(age, kept, 1)[0].mean() == pytest.approx(0.2, abs=0.005)
        assert np.polyfit(age, erased, 1)[0].mean() < 0.12

    def test_constant_absent_and_often_zero_features_pass_through(self):
        values, batch = self.batches(["a", "b"])
        values[:60, 0], values[60:, 1], values[::10, 2], values[::10, 3] = 3, np.nan, 0, -9.97
        corrected = steps.ComBat().fit_transform(values, batch=batch)
        np.testing.assert_array_equal(corrected[:, :4], values[:, :4])
        assert (corrected[:, 4:] != values[:, 4:]).all()
        assert np.isfinite(corrected[:, 2:]).all()

    def test_batches_are_routed_through_a_pipeline(self):
        values, batch = self.batches(["a", "b"])
        with sklearn.config_context(enable_metadata_routing=True):
            step = steps.ComBat().set_fit_request(batch=True).set_transform_request(batch=True)
            pipeline = make_pipeline(step, LogisticRegression(max_iter=500))
            pipeline.fit(values[::2], batch[::2], batch=batch[::2])
            assert (pipeline.predict(values[1::2], batch=batch[1::2]) == batch[1::2]).mean() < 0.7


@given(st.integers(0, 1000), st.integers(2, 5))
def test_univariate_scores_match_scikit_learn(seed, n_classes):
    data = labelled(50, n_classes=n_classes, seed=seed)
    data.labels[0] = n_classes  # a class of one
    np.testing.assert_allclose(f_statistics(data), f_classif(data.values, data.labels)[0])
    expected = mutual_info_classif(data.values, data.labels, random_state=0)
    np.testing.assert_allclose(mutual_information(data, 0), expected, atol=1e-9)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_svm_elimination_matches_scikit_learn(n_classes):
    data = labelled(60, features=30, n_classes=n_classes)
    theirs = RFE(SVC(kernel="linear"), n_features_to_select=12).fit(scale(data.values), data.labels)
    assert list(steps.RFESVM(12).learn(data, 0)["columns"]) == list(theirs.get_support(True))


def test_xgboost_ranks_by_gain_and_orders_the_rest_by_anova():
    data = labelled(60, features=300)
    gains = XGBClassifier(max_bin=16, n_jobs=1).fit(data.values, data.labels).feature_importances_
    state = steps.XGBoostGain(1.0).learn(data, 0)
    n = state["counts"]["features with gain"]
    assert n == np.count_nonzero(gains) < 100
    assert ranked(state)[:n] == list(np.argsort(-gains)[:n])
    assert (np.diff(f_statistics(data)[ranked(state)[n:]]) < 0).all()


def test_variance_selection_stops_at_its_threshold():
    values = np.array([[0, 0, 0], [0.2, 4, 2]])
    assert ranked(steps.Variance(1.0, threshold=0.05).fit(values).state_) == [1, 2]


@given(st.integers(1, 30_000), st.integers(1, 30_000), st.sampled_from([0.1, 0.5, 1.0, 50]))
def test_matrices_of_any_width_share_their_elimination_sizes(first, second, step):
    narrow, wide = (ladder(n, step) for n in sorted([first, second]))
    assert narrow == sorted(set(narrow), reverse=True)
    assert (narrow[0], narrow[-1]) == (min(first, second), 1)
    assert set(narrow[1:]) <= set(wide)


def test_attention_gradients_match_finite_differences():
    data, rng = labelled(20), np.random.default_rng(0)
    network = Network(rng.normal(size=(12, 5)), scale(data.values), data.labels, dimensions=4)
    start = network.start(0)
    at = start + rng.normal(0, 0.5, len(start))
    expected = approx_fprime(at, lambda x: network.loss_and_gradient(x, start)[0], 1e-7)
    np.testing.assert_allclose(network.loss_and_gradient(at, start)[1], expected, atol=1e-5)


def test_attention_learns_to_raise_planted_markers():
    data = labelled(150, features=1000, n_classes=5)
    state = steps.Attention(keep=20).learn(data, 0)
    assert state["scores"].mean() == pytest.approx(1)
    assert state["scores"][:5].min() > 3
    assert set(range(5)) <= set(state["columns"])


def test_attention_scores_weight_the_elimination():
    data = labelled().with_scores(attention=np.where(np.arange(12) == 7, 1000, 1))
    assert list(steps.RFEForest(1).learn(data, 0)["columns"]) == [7]


@given(st.lists(st.sampled_from([0, -0.0, 1, 1 + 1e-15, 1 - 1e-15, -1, -1 - 1e-15, 7e300])))
def test_quantile_orders_values_that_differ_only_in_their_last_bits(row):
    row = np.array([-3.0, *row])
    normalised = steps.Quantile().fit([np.arange(1.0, len(row) + 1)]).transform([row])
    np.testing.assert_allclose(normalised[0], stats.rankdata(row))
