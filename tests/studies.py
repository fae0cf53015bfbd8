"""Small simulated studies, and the parts that the contract tests run over."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from ruamel.yaml import YAML

from omicsweep.engine.data import Data
from omicsweep.engine.models import MODELS
from omicsweep.engine.steps import SELECT_METHODS, STEPS

ROOT = Path(__file__).parents[1]
OMICSWEEP = [sys.executable, "-c", "from omicsweep.jobs.cli import main; main()"]

# Every registered part, so a new one is tested without being listed here.
QUICK_GRIDS = {
    "adaboost": {"n_estimators": 5},
    "ensemble": {"members": [[{"gbm": {"n_estimators": 4}}, "knn", "svm"], ["logistic"]]},
    "gbm": {"n_estimators": [2, 5]},
    "mlp": {"max_iter": 20},
    "knn": {"n_neighbors": [3, 7]},
    "logistic": {"C": [0.01, 1]},
    "random_forest": {"n_estimators": [5, 10], "max_depth": [2, None]},
    "svm": {"C": [0.1, 10], "gamma": ["scale", 0.01]},
    "xgboost": {"n_estimators": [3, 8], "subsample": 0.8},
}
EVERY_MODEL = {name: QUICK_GRIDS.get(name, {}) for name in MODELS} | {
    "bayes": {"class": "sklearn.naive_bayes.GaussianNB", "var_smoothing": [1e-9, 0.1]},
    "ridge": {"class": "sklearn.linear_model.RidgeClassifier"},
}
EVERY_STEP = (
    {name: name for name in STEPS}
    | {method: {"select": {"method": method, "keep": 0.5}} for method in SELECT_METHODS}
    | {
        "auto": {"select": {"keep": "auto", "n_estimators": 10}},
        "knn": {"impute": {"method": "knn"}},
    }
    | {"user": {"class": "sklearn.feature_selection.SelectKBest", "k": 5}}
)


def _around(name, step):
    """Give each step an input on which it has work to do."""
    if name in ("drop_missing", "impute", "knn", "combat"):
        return ["log", step, "impute"]
    return ["impute", "zeros", step]


EVERY_PART = {
    "pipeline": ["impute", "zeros", "clr", "standardize"],
    "models": EVERY_MODEL,
    "ablations": {"full": {}}
    | {
        name: {"pipeline": _around(name, step), "models": ["logistic"]}
        for name, step in EVERY_STEP.items()
    },
    "tune_by": "log_loss",
}


def simulate(n=72, features=16, classes=("a", "b", "c"), effect=1.5, seed=0):
    """Give counts with zeros, and a sample table. Feature i marks class i."""
    rng = np.random.default_rng(seed)
    patient = np.arange(n) // 2
    label = patient % len(classes)
    logs = rng.normal(1, 1.2, (n, features))
    logs[np.arange(n), label] += effect
    ids = pd.Index([f"s{i:03}" for i in range(n)], name="id")
    names = [f"f{i:02}" for i in range(features)]
    samples = {
        "kind": np.array(list(classes))[label],
        "pair": [f"p{p}" for p in patient],
        "site": [f"site{p // len(classes) % 4}" for p in patient],
    }
    return pd.DataFrame(rng.poisson(np.exp(logs)), ids, names), pd.DataFrame(samples, ids)


def with_gaps():
    """A study on which no step is idle, given the batch."""
    matrix, samples = simulate()
    matrix = (matrix + (np.arange(16) > 3)).mask(
        np.random.default_rng(0).random(matrix.shape) < 0.03
    )
    matrix.iloc[::3, -1] = np.nan
    return matrix, samples.assign(plate=np.arange(72) // 5 % 2)


def every_part(folder, study=None, dataset=None, **keys):
    dataset = {"batch": "plate", "scale": "counts"} | (dataset or {})
    return small_sweep(folder, study or with_gaps(), dataset, **EVERY_PART | keys)


def write_study(folder, matrix, samples, **keys):
    """Write the files, and give the `datasets` part of a sweep."""
    folder.mkdir(exist_ok=True)
    matrix.to_csv(folder / "matrix.csv")
    samples.to_csv(folder / "samples.csv")
    files = {name: str(folder / f"{name}.csv") for name in ("matrix", "samples")}
    return {"datasets": {"study": files | {"label": "kind"} | keys}}


def small_sweep(folder, study=None, dataset=None, **keys):
    datasets = write_study(folder, *(study or simulate()), **(dataset or {}))
    validation = {"folds": 3, "inner_folds": 2}
    defaults = {"pipeline": ["zeros", "clr"], "models": ["logistic"], "validation": validation}
    return datasets | defaults | keys


def write_sweep(path, content):
    YAML(typ="safe").dump(content, path)
    return path


def labelled(n=90, features=12, n_classes=3, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(n) % n_classes
    values = rng.normal(size=(n, features))
    values[np.arange(n), labels] += 2
    names = np.array([f"f{i:04}" for i in range(features)], object)
    return Data(values, names, {"label": labels})


def assert_same_predictions(first, second):
    keys = ["validation", "ablation", "zero_scheme", "model", "seed", "sample"]
    first, second = (t.sort_values(keys, ignore_index=True) for t in (first, second))
    assert len(first) > 0
    pd.testing.assert_frame_equal(first, second, check_exact=True)


def omicsweep(*arguments, **options):
    command = [*OMICSWEEP, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
