"""The microbiome workload as a careful scikit-learn or dask-ml user would write it.

Usage: microbiome_peer.py {scikit-learn,dask-ml} SWEEP.yaml FOLDS.json

Reads the grids from the sweep file and the outer test sets (lists of sample ids) from FOLDS.json.
Prints each model's mean accuracy as JSON. Uses no omicsweep code.
"""

import json
import sys
import tempfile
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed
from peer_steps import DropCorrelated, HalfMinCLR
from ruamel.yaml import YAML
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

CORES = 2
ESTIMATORS = {
    "random_forest": RandomForestClassifier(random_state=0),
    "svm": SVC(),  # tuned without probabilities, which accuracy does not need
    "xgboost": XGBClassifier(n_jobs=1),
    "logistic": LogisticRegression(max_iter=1000),
    "knn": KNeighborsClassifier(),
}


def pipeline(keep, model, memory=None):
    forest = RandomForestClassifier(100, random_state=0)
    steps = [
        ("clr", HalfMinCLR()),
        ("correlation", DropCorrelated()),
        ("scale", StandardScaler()),
        ("select", RFE(forest, n_features_to_select=keep, step=1)),
        ("model", model),
    ]
    return Pipeline(steps, memory=memory)


def grid(parameters):
    return {f"model__{k}": v if isinstance(v, list) else [v] for k, v in parameters.items()}


def inner_folds(sweep):
    return StratifiedKFold(sweep["validation"]["inner_folds"], shuffle=True, random_state=0)


def scikit_learn_fold(sweep, keep, X, y, test, cache):
    accuracy = {}
    for name, parameters in sweep["models"].items():
        steps = pipeline(keep, clone(ESTIMATORS[name]), cache)
        search = GridSearchCV(steps, grid(parameters), cv=inner_folds(sweep))
        best = search.fit(X[~test], y[~test]).best_estimator_
        accuracy[name] = held_out_accuracy(best[:-1], best[-1], X, y, test)
    return accuracy


def dask_ml_fold(sweep, keep, X, y, test):
    from dask_ml.model_selection import GridSearchCV as DaskGridSearchCV

    # One search over all five models, so that dask-ml merges their common steps.
    grids = [{"model": [ESTIMATORS[name]], **grid(p)} for name, p in sweep["models"].items()]
    search = DaskGridSearchCV(
        pipeline(keep, SVC()), grids, cv=inner_folds(sweep), refit=False, scheduler="sync"
    )
    results = search.fit(X[~test], y[~test]).cv_results_
    steps = pipeline(keep, SVC())[:-1].fit(X[~test], y[~test])
    accuracy = {}
    for name, estimator in ESTIMATORS.items():
        own = [i for i, p in enumerate(results["params"]) if type(p["model"]) is type(estimator)]
        chosen = results["params"][max(own, key=lambda i: results["mean_test_score"][i])]
        parameters = {k.removeprefix("model__"): v for k, v in chosen.items() if k != "model"}
        model = clone(estimator).set_params(**parameters).fit(steps.transform(X[~test]), y[~test])
        accuracy[name] = held_out_accuracy(steps, model, X, y, test)
    return accuracy


def held_out_accuracy(steps, model, X, y, test):
    """Also gets the probabilities, which are part of the work."""
    held_out = steps.transform(X[test])
    probabilistic = model
    if isinstance(model, SVC):
        probabilistic = CalibratedClassifierCV(model, ensemble=False)
        probabilistic.fit(steps.transform(X[~test]), y[~test])
    probabilistic.predict_proba(held_out)
    return model.score(held_out, y[test])


def main(library, sweep_file, folds_file):
    sweep = YAML(typ="safe").load(Path(sweep_file))
    (dataset,) = sweep["datasets"].values()
    matrix, samples = (
        pd.read_csv(Path(sweep_file).parent / dataset[key], sep="\t", index_col=0)
        for key in ("matrix", "samples")
    )
    X, y = matrix.to_numpy(), pd.factorize(samples.loc[matrix.index, dataset["label"]])[0]
    tests = [matrix.index.isin(ids) for ids in json.loads(Path(folds_file).read_text())]
    keeps = sorted(sweep["ablations"]["keep"]["each"]["select.keep"])
    # Whole searches run side by side, longest first. That keeps both cores busier than n_jobs
    # inside a search, which leaves one idle during each refit's elimination.
    with tempfile.TemporaryDirectory() as cache:
        jobs = [
            delayed(scikit_learn_fold)(sweep, keep, X, y, test, cache)
            if library == "scikit-learn"
            else delayed(dask_ml_fold)(sweep, keep, X, y, test)
            for keep in keeps
            for test in tests
        ]
        print(pd.DataFrame(Parallel(CORES, batch_size=1)(jobs)).mean().to_json())


if __name__ == "__main__":
    main(*sys.argv[1:])
