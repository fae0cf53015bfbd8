"""Save a store, a run and models from simulated data, with what they gave when they were made.

Usage, once for each new format version: PYTHONPATH=tests python tests/saved/make.py OUT.zip
"""

import contextlib
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from studies import omicsweep, with_gaps, write_study

from omicsweep import jobs

MEMBERS = [
    {"adaboost": {"n_estimators": 3}},
    {"gbm": {"n_estimators": 3}},
    {"mlp": {"hidden_layer_sizes": [4], "max_iter": 20}},
    {"random_forest": {"n_estimators": 3}},
    {"xgboost": {"n_estimators": 3}},
    *("baseline", "knn", "logistic", "svm"),
]
EXPRESSION = [
    *("drop_missing", "log", "quantile", "combat", {"impute": {"method": "knn"}}),
    *("variance_filter", {"mad_filter": {"keep": 0.9}}, {"attention": {"dimensions": 4}}),
    *({"select": {"method": "anova", "keep": 8}}, {"pca": {"n_components": 5}}),
]
SWEEP = {
    "datasets": {
        "simulated": {"matrix": "matrix.csv", "samples": "samples.csv", "label": "kind"}
        | {"group": "pair", "batch": "plate", "scale": "counts", "covariates": ["age"]}
    },
    "pipeline": [
        *("impute", "prevalence_filter", "zeros", "clr", "correlation_filter", "standardize"),
        {"select": {"n_estimators": 5}},
    ],
    "models": {"logistic": {"C": [0.1, 1]}, "ensemble": {"members": MEMBERS, "weights": "equal"}},
    "ablations": {"full": {"models": ["logistic"]}, "expression": {"pipeline": EXPRESSION}},
    "validation": {"folds": 2, "inner_folds": 2},
}


def main(out):
    out, (matrix, samples) = Path(out).resolve(), with_gaps()
    samples["age"] = np.random.default_rng(0).integers(30, 80, len(samples))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_study(Path(), matrix, samples)
        omicsweep("import", "matrix.csv", "--samples", "samples.csv", "-o", "study.zarr")
        run = jobs.run(SWEEP, "run")
        jobs.audit("run", ablation="full", permutations=2)
        jobs.explain("run", ablation="full")
        for ablation, name in (("with_clinical", "logistic"), ("expression", "ensemble")):
            model = jobs.fit("run", f"{name}.model", ablation=ablation, model=name)
            jobs.predict(model, "study.zarr", f"{name}.csv")
        run.predictions.to_parquet("predictions.parquet")
        run.summary.to_parquet("summary.parquet")
        for derived in ("run/figures", "run/tables"):
            shutil.rmtree(derived)
        for derived in ("run/report.html", "run/job.json"):
            Path(derived).unlink()
        shutil.make_archive(str(out.with_suffix("")), "zip")


if __name__ == "__main__":
    main(*sys.argv[1:])
