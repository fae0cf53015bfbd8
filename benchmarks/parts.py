"""Every step, selector and model, beside the library call that a user would make instead."""

import multiprocessing
import resource
import time
import warnings

import numpy as np
import pandas as pd
from scipy.stats import median_abs_deviation
from simulated import SIZES, simulate
from sklearn import ensemble
from sklearn import feature_selection as selection
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler, scale
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier

from omicsweep.engine import models, steps
from omicsweep.engine.classifier import Classifier
from omicsweep.engine.data import Data

# A call is stopped past these. A library gets `LIBRARY_SECONDS`, or twice our time if that is more.
SECONDS, LIBRARY_SECONDS, MEMORY = 120, 5, 10 * 2**30
KEEP = 50
L1 = OneVsRestClassifier(LogisticRegression(l1_ratio=1, solver="liblinear"))
FOREST = ensemble.RandomForestClassifier


def top(score):
    return selection.SelectKBest(score, k=KEEP)


def eliminate(estimator):
    """RFE's step is a share of all features, so 0.035 makes about as many rounds as our 0.1."""
    return selection.RFE(estimator, n_features_to_select=KEEP, step=0.035)


def by_importance(estimator):
    return selection.SelectFromModel(estimator, threshold=-np.inf, max_features=KEEP)


def drop_correlated(X):
    return X[:, ~np.triu(np.abs(np.corrcoef(X.T)) > 0.7, 1).any(axis=0)]


def l1_sizes(X, y):
    return sum(np.abs(binary.coef_[0]) for binary in L1.fit(scale(X), y).estimators_)


# By name: our part, the input that it gets, and its counterpart.
PARTS = {
    "zeros": (steps.Zeros(), "linear", None),
    "clr": (steps.CLR(), "linear", None),
    "prevalence_filter": (steps.PrevalenceFilter(), "linear", None),
    "log": (steps.Log(), "linear", FunctionTransformer(lambda X: np.log2(np.maximum(X, 0) + 1))),
    "quantile": (steps.Quantile(), "log", None),
    "combat": (steps.ComBat(), "log", None),
    "drop_missing": (steps.DropMissing(), "gaps", None),
    "impute median": (steps.Impute(), "gaps", SimpleImputer(strategy="median")),
    "impute knn": (steps.Impute("knn"), "gaps", KNNImputer(n_neighbors=10, weights="distance")),
    "variance_filter": (steps.VarianceFilter(), "log", selection.VarianceThreshold(0.45)),
    "mad_filter": (steps.MADFilter(), "log", top(lambda X, y: median_abs_deviation(X))),
    "correlation_filter": (steps.CorrelationFilter(), "log", FunctionTransformer(drop_correlated)),
    "attention": (steps.Attention(), "log", None),
    "pca": (steps.PCA(), "log", PCA(50)),
    "standardize": (steps.Standardize(), "log", StandardScaler()),
    "select anova": (steps.Anova(KEEP), "log", top(selection.f_classif)),
    "select variance": (steps.Variance(KEEP), "log", selection.VarianceThreshold(0.9)),
    "select mutual_info": (steps.MutualInfo(KEEP), "log", top(selection.mutual_info_classif)),
    "select lasso": (steps.Lasso(KEEP), "log", top(l1_sizes)),
    "select forest": (steps.ForestImportance(KEEP), "log", by_importance(FOREST(500))),
    "select xgboost": (
        steps.XGBoostGain(KEEP),
        "log",
        by_importance(XGBClassifier(max_bin=16, n_jobs=1)),
    ),
    "select rfe_forest": (steps.RFEForest(KEEP, 0.1), "log", eliminate(FOREST())),
    "select rfe_svm": (
        steps.RFESVM(KEEP, 0.1),
        "log",
        make_pipeline(StandardScaler(), eliminate(SVC(kernel="linear"))),
    ),
    "baseline": (models.Baseline(), "scaled", DummyClassifier()),
    "knn": (models.KNN(), "scaled", KNeighborsClassifier()),
    "logistic": (models.Logistic(), "scaled", LogisticRegression(max_iter=1000)),
    "logistic l1": (models.Logistic(l1_ratio=1), "scaled", L1),
    "svm": (models.SVM(), "scaled", CalibratedClassifierCV(SVC(), ensemble=False)),
    "random_forest": (models.RandomForest(), "scaled", FOREST()),
    "xgboost": (
        models.XGBoost(20, max_bin=64),
        "scaled",
        XGBClassifier(n_estimators=20, max_bin=64, n_jobs=1),
    ),
    "gbm": (
        models.GBM(10),
        "scaled",
        ensemble.GradientBoostingClassifier(n_estimators=10, max_depth=6, n_iter_no_change=10),
    ),
    "adaboost": (models.AdaBoost(10), "scaled", ensemble.AdaBoostClassifier(n_estimators=10)),
    "mlp": (models.MLP(max_iter=20), "scaled", MLPClassifier(max_iter=20)),
}


def inputs(size):
    matrix, samples = simulate(size)
    logs, labels = np.ascontiguousarray(matrix), pd.factorize(samples["kind"])[0]
    gaps = np.where(np.random.default_rng(0).random(logs.shape) < 0.02, np.nan, logs)
    annotations = {"label": labels, "batch": samples["plate"].to_numpy(object)}
    annotations["scale"] = np.full(len(labels), "linear", object)
    kinds = {"log": logs, "linear": 2**logs, "gaps": gaps, "scaled": scale(logs)}
    return {
        kind: Data(values, matrix.columns.to_numpy(object), annotations)
        for kind, values in kinds.items()
    }


def ours(part, data):
    """Fit, then transform the same rows or predict a fifth of them."""
    if isinstance(part, steps.Step):
        return part.apply(part.learn(data, 0), data)
    return Classifier.train(part, {}, data, 0, data.labels.max() + 1).probabilities(
        data.values[::5]
    )


def theirs(estimator, data):
    if hasattr(estimator, "fit_transform"):
        return estimator.fit_transform(data.values, data.labels)
    return estimator.fit(data.values, data.labels).predict_proba(data.values[::5])


def in_own_process(limit, call, *arguments):
    """Give the best of up to five times, and the MB that the call added. If stopped, infinity."""

    def child(answer):
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        before, times = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, []
        while len(times) < 5 and sum(times) < 0.5:
            started = time.perf_counter()
            try:
                call(*arguments)
            except MemoryError:
                return answer.send((np.inf, np.nan))
            times.append(time.perf_counter() - started)
        answer.send(
            (min(times), (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1e3)
        )

    ends = multiprocessing.Pipe()
    (process := multiprocessing.get_context("fork").Process(target=child, args=ends[:1])).start()
    found = ends[1].recv() if ends[1].poll(limit) else (np.inf, np.nan)
    process.kill()
    process.join()
    return found


def measure_parts(names):
    assert {part.stage for part, _, _ in PARTS.values()} >= {
        *steps.STEPS,
        *steps.SELECT_METHODS,
        *models.MODELS,
    } - {"ensemble"}
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for size in SIZES:
            data = inputs(SIZES[size])
            for name in names or PARTS:
                part, kind, counterpart = PARTS[name]
                if size == "small":
                    ours(part, data[kind])  # loads its kernels and libraries
                seconds, memory = in_own_process(SECONDS, ours, part, data[kind])
                row = {"what": name, "size": size, "seconds": seconds, "peak_mb": memory}
                if counterpart is not None:
                    limit = max(LIBRARY_SECONDS, 2 * seconds)
                    other = in_own_process(limit, theirs, counterpart, data[kind])[0]
                    # A lower bound, if the library was stopped.
                    row |= {"library_seconds": other, "ratio": min(other, limit) / seconds}
                yield row
