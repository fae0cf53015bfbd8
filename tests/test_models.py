from functools import partial
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import log_loss
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from studies import QUICK_GRIDS, labelled
from xgboost import XGBClassifier

from omicsweep.engine.kernels.boosting import grow_regression_tree
from omicsweep.engine.models import (
    GBM,
    KNN,
    MLP,
    MODELS,
    SVM,
    AdaBoost,
    Baseline,
    Logistic,
    RandomForest,
    XGBoost,
)
from omicsweep.engine.models.logistic import TAKES_ALPHA
from omicsweep.engine.models.user_model import UserModel
from omicsweep.engine.numerics.forest import SortedColumns
from omicsweep.engine.numerics.histogram_boosting import _cuts, _sketched

FITTED = sorted(MODELS.keys() - {"ensemble"})  # the planner fits an ensemble's members


@pytest.fixture(params=[2, 3], ids=["two classes", "three classes"])
def train(request):
    return labelled(100, n_classes=request.param)


@pytest.fixture
def test(train):
    return labelled(150, n_classes=train.labels.max() + 1, seed=1)


def predict(model, train, test):
    return model.predict([model], model.learn([model], train, 0), test.values)[0]


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize("name", FITTED)
def test_a_path_equals_its_models_fitted_alone(name, train, test):
    grid = {k: v if isinstance(v, list) else [v] for k, v in QUICK_GRIDS.get(name, {}).items()}
    path = [MODELS[name](**dict(zip(grid, v, strict=True))) for v in product(*grid.values())]
    answers = path[0].predict(path, path[0].learn(path, train, 0), test.values)
    rough = path[0].predict(path, path[0].learn_for_tuning(path, train, 0), test.values)
    for model, answer, uncalibrated in zip(path, answers, rough, strict=True):
        np.testing.assert_array_equal(answer, predict(model, train, test))
        np.testing.assert_allclose(answer.sum(axis=1), 1, atol=1e-6)
        np.testing.assert_array_equal(answer.argmax(axis=1), uncalibrated.argmax(axis=1))


@pytest.mark.parametrize("name", sorted(set(FITTED) - {"baseline"}))
def test_every_model_learns_and_treats_each_row_alone(name, train, test):
    model = MODELS[name]()
    predictor = partial(model.predict, [model], model.learn([model], train, 0))
    (together,) = predictor(test.values)
    assert (together.argmax(axis=1) == test.labels).mean() > 0.65
    np.testing.assert_allclose(predictor(test.values[3:4])[0], together[3:4], atol=1e-9)


def test_baseline_gives_class_frequencies():
    train = labelled(10)
    np.testing.assert_array_equal(predict(Baseline(), train, train), [[0.4, 0.3, 0.3]] * 10)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_knn_matches_scikit_learn(train, test, weights):
    theirs = KNeighborsClassifier(7, weights=weights).fit(train.values, train.labels)
    ours = predict(KNN(7, weights), train, test)
    np.testing.assert_allclose(ours, theirs.predict_proba(test.values), atol=1e-9)


@pytest.mark.parametrize(
    "parameters",
    [{}, {"gamma": "auto"}, {"C": 10, "gamma": 0.01}, {"kernel": "linear", "C": 0.1}],
)
def test_svm_predicts_as_scikit_learn_and_is_as_well_calibrated(train, test, parameters):
    theirs = SVC(**parameters).fit(train.values, train.labels)
    ours = predict(SVM(**parameters), train, test)
    # Where three classes beat each other in a circle, libsvm just takes the first.
    votes = theirs.decision_function(test.values)
    decided = votes.max(axis=1) > 1.5 if votes.ndim == 2 else votes != 0
    assert decided.mean() > 0.9
    np.testing.assert_array_equal(
        ours.argmax(axis=1)[decided], theirs.predict(test.values)[decided]
    )
    platt = CalibratedClassifierCV(theirs, ensemble=False).fit(train.values, train.labels)
    platt_loss = log_loss(test.labels, platt.predict_proba(test.values))
    assert log_loss(test.labels, ours) < 1.1 * platt_loss


def test_svm_probabilities_hold_out_whole_groups():
    """Copies of a sample in two calibration folds would make noise look certain."""
    noise = labelled(40, features=50, n_classes=2)
    copies = noise.with_values(noise.values[:, 5:]).take_rows(np.arange(40).repeat(4))
    confidence = []
    for groups in (np.arange(160), np.arange(40).repeat(4)):
        copies.annotations["group"] = groups
        confidence.append(predict(SVM(C=10), copies, copies).max(axis=1).mean())
    assert confidence[0] > 0.95
    assert confidence[1] < 0.9


def test_xgboost_matches_the_librarys_classifier(train, test):
    parameters = {"n_estimators": 20, "max_depth": 3, "learning_rate": 0.1, "max_bin": 64}
    theirs = XGBClassifier(**parameters, n_jobs=1).fit(train.values, train.labels)
    ours = predict(XGBoost(**parameters), train, test)
    np.testing.assert_allclose(ours, theirs.predict_proba(test.values), atol=1e-6)


def test_logistic_c_is_the_inverse_penalty_in_every_scikit_learn():
    """At the optimum of C x loss + |w|^2 / 2, w = C x X'(y - p)."""
    train = labelled(n_classes=2)
    p = predict(Logistic(C=0.05), train, train)[:, 1]
    design = np.column_stack([train.values, np.ones(len(p))])
    weights = np.linalg.lstsq(design, np.log(p / (1 - p)))[0][:-1]
    np.testing.assert_allclose(weights, 0.05 * train.values.T @ (train.labels - p), atol=2e-3)


def test_a_classifier_without_probabilities_keeps_its_predictions(train, test):
    ours = predict(UserModel.build({"class": "sklearn.linear_model.RidgeClassifier"}), train, test)
    theirs = RidgeClassifier().fit(train.values, train.labels).predict(test.values)
    np.testing.assert_array_equal(ours.argmax(axis=1), theirs)


@pytest.mark.parametrize("l1_ratio", [1, 0.5])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_sparse_logistic_reaches_sagas_optimum(train, test, l1_ratio, class_weight):
    train = train.take_rows(np.flatnonzero((train.labels > 0) | (np.arange(100) % 3 == 0)))
    train.values[:, 1] *= 3
    strength = {"alpha": 2} if TAKES_ALPHA else {"C": 0.5}
    shared = {"l1_ratio": l1_ratio, "class_weight": class_weight}
    saga = LogisticRegression(**strength, **shared, solver="saga", tol=1e-8, max_iter=10**5)
    expected = saga.fit(train.values, train.labels).predict_proba(test.values)
    np.testing.assert_allclose(predict(Logistic(0.5, **shared), train, test), expected, atol=0.01)


@given(st.integers(0, 10**6), st.integers(1, 6), st.booleans())
def test_the_boosting_kernel_grows_scikit_learns_regression_tree(seed, depth, ties):
    data = labelled(80, features=5, seed=seed)
    values = (data.values.round() if ties else data.values).astype("f4")
    targets = data.labels + np.random.default_rng(seed).normal(size=80)
    training = SortedColumns(values, data.labels)
    leaf_of = grow_regression_tree(training.order, training.ordered, targets, depth)[3]
    means = np.bincount(leaf_of, targets) / np.maximum(np.bincount(leaf_of), 1)
    expected = DecisionTreeRegressor(max_depth=depth).fit(values, targets).predict(values)
    np.testing.assert_allclose(means[leaf_of], expected)


def test_gbm_equals_scikit_learns_where_no_splits_tie(train, test):
    theirs = GradientBoostingClassifier(n_estimators=30, max_depth=1).fit(
        train.values, train.labels
    )
    ours = predict(GBM(30, max_depth=1, validation_fraction=0), train, test)
    np.testing.assert_allclose(ours, theirs.predict_proba(test.values), atol=1e-9)


def test_gbm_stops_early_and_is_as_good_as_scikit_learns():
    losses = []
    for seed in range(6):
        train, test = labelled(150, seed=seed), labelled(300, seed=99)
        state = GBM.learn([GBM()], train, seed)
        assert 10 < len(GBM().curves(state, train, seed)["validation log loss by round"]) < 200
        theirs = GradientBoostingClassifier(max_depth=6, n_iter_no_change=10, random_state=seed)
        theirs = theirs.fit(train.values, train.labels).predict_proba(test.values)
        losses.append(
            [log_loss(test.labels, p) for p in (*GBM.predict([GBM()], state, test.values), theirs)]
        )
    ours, expected = np.mean(losses, axis=0)
    assert ours < 1.15 * expected


def test_the_forests_learning_curve_ends_at_scikit_learns_out_of_bag_error():
    train = labelled(400)
    model = RandomForest(200)
    (curve,) = model.curves(model.learn([model], train, 0), train, 0).values()
    theirs = RandomForestClassifier(200, oob_score=True, random_state=0)
    expected = 1 - theirs.fit(train.values, train.labels).oob_score_
    assert curve[-1] == (200, pytest.approx(expected, abs=0.03))
    assert curve[0][1] > curve[-1][1]


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
def test_adaboost_and_mlp_predict_from_their_arrays_as_scikit_learn_does(train, test):
    for ours, theirs in (
        (AdaBoost(max_depth=3), AdaBoostClassifier(DecisionTreeClassifier(max_depth=3))),
        (MLP((8, 4), max_iter=30), MLPClassifier((8, 4), max_iter=30)),
    ):
        theirs.set_params(random_state=0).fit(train.values, train.labels)
        np.testing.assert_allclose(predict(ours, train, test), theirs.predict_proba(test.values))


@given(
    st.integers(0, 10**6),
    st.integers(2, 4),
    st.sampled_from([3, 150, 300]),
    st.fixed_dictionaries(
        {"max_depth": st.integers(1, 7), "max_bin": st.sampled_from([2, 16, 256])},
        optional={
            "class_weight": st.just("balanced"),
            "gamma": st.just(0.5),
            "reg_lambda": st.just(0.1),
            "min_child_weight": st.sampled_from([0.3, 9.1]),
        },
    ),
)
def test_the_histogram_kernel_predicts_as_xgboost_does(seed, n_classes, features, parameters):
    train, test = (labelled(70, features + 1, n_classes, seed + i) for i in range(2))
    train.values[:, 1], train.values[:, -1] = train.values[:, 1].round(), 0
    model = XGBoost(15, **parameters)
    state = model.learn_for_tuning([model], train, 0)
    assert "booster" not in state
    (ours,) = model.predict([model], state, test.values)
    np.testing.assert_allclose(ours, predict(model, train, test), atol=1e-5)


def test_what_the_kernel_cannot_replicate_goes_to_xgboost():
    gappy = labelled()
    gappy.values[0, 0] = np.nan
    for model, data in ((XGBoost(2), gappy), (XGBoost(2, subsample=0.5), labelled())):
        assert "booster" in model.learn_for_tuning([model], data, 0)


def test_ridge_on_wide_data_equals_scikit_learns(train, test):
    train, test = (labelled(30, 400, train.labels.max() + 1, seed) for seed in (0, 1))
    train.values[1] = train.values[0]
    theirs = LogisticRegression(max_iter=1000).fit(train.values, train.labels)
    np.testing.assert_allclose(
        predict(Logistic(), train, test), theirs.predict_proba(test.values), atol=5e-3
    )


@given(st.integers(0, 10**6), st.integers(2, 700), st.sampled_from([2, 16, 64, 256]))
def test_bins_read_from_ranks_are_the_librarys(seed, n, max_bin):
    values = np.random.default_rng(seed).normal(size=(n, 9)).astype("f4")
    values[:, ::3] = values[:, ::3].round(1)
    problem = values, np.ones(n), max_bin
    np.testing.assert_array_equal(_cuts(*problem), _sketched(*problem))
