"""The two expression studies as a careful scikit-learn and XGBoost user would write them.

Usage: expression_peer.py {xgb-bif,micro-ai} DATA_FOLDER LABEL BATCH FOLDS.json

Each ranking is computed once per fold, the ensemble's ablations share their members, and both cores
are busy. Log, quantile normalisation, ComBat and the attention network are not in scikit-learn, so
they are omicsweep's own and cost both sides the same. Prints mean accuracies as JSON.
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_selection import f_classif, mutual_info_classif
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC
from xgboost import XGBClassifier

from omicsweep.engine import steps
from omicsweep.engine.data import Data
from omicsweep.engine.numerics.attention_network import train_attention
from omicsweep.engine.steps.floor_share import floor_shares
from omicsweep.engine.steps.selection.base import ladder

CORES = 2
BALANCED = {"class_weight": "balanced"}


def l1_logistic(**options):
    """liblinear, one class against the rest: multinomial saga takes minutes on 15,000 genes."""
    return OneVsRestClassifier(LogisticRegression(l1_ratio=1, solver="liblinear", **options))


def corrected(X, raw, batch, train):
    if not batch.any():
        return X
    data = Data(X, np.arange(X.shape[1]), {"batch": batch})
    data = data.with_scores(floor_share=floor_shares(Data(raw[train], data.features)))
    combat = steps.ComBat()
    return combat.apply(combat.learn(data.take_rows(train), 0), data).values


def eliminate(X, y, estimator, stop, weights=None):
    """Yield the columns and the fitted estimator of each round, dropping 10% of those left."""
    left = np.arange(X.shape[1])
    for size in [size for size in ladder(len(left), 0.1)[1:] if size > stop] + [stop, 0]:
        fitted = clone(estimator).fit(X[:, left], y)
        yield left, fitted
        is_svm = isinstance(fitted, SVC)
        importance = (fitted.coef_**2).sum(axis=0) if is_svm else fitted.feature_importances_
        left = left[np.argsort(-importance * (1 if weights is None else weights[left]))[:size]]
        if len(left) < stop:
            return


def last_columns(rounds):
    return [columns for columns, _ in rounds][-1]


def xgb_bif(raw, y, batch, test, part):
    """`part` is the share of one fold's ablations that this job runs."""
    train = np.flatnonzero(~test)
    raw = raw[:, np.isnan(raw[train]).mean(axis=0) <= 0.2]
    X = steps.Log().fit(raw[train]).transform(raw)
    kept = np.argsort(np.nanvar(X[train], axis=0))[X.shape[1] // 10 :]
    X = X[:, kept] if part == "no_combat" else corrected(X[:, kept], raw[:, kept], batch, train)
    if np.isnan(X).any():
        X = SimpleImputer(strategy="median").fit(X[train]).transform(X)
    known, labels = X[train], y[train]
    univariate = np.nan_to_num(f_classif(known, labels)[0])

    def top(scores, n=500):
        return np.lexsort((-univariate, -scores))[:n]

    if part == "mutual_info":
        chosen = {part: top(mutual_info_classif(known, labels, random_state=0))}
    elif part == "others":
        lasso = l1_logistic().fit(scale(known), labels)
        forest = RandomForestClassifier(500, random_state=0).fit(known, labels)
        chosen = {
            "no_selection": np.arange(X.shape[1]),
            "variance": np.flatnonzero(known.var(axis=0) > 0.05),
            "lasso": top(sum(np.abs(binary.coef_[0]) for binary in lasso.estimators_)),
            "forest": top(forest.feature_importances_),
            "rfe_forest": last_columns(
                eliminate(known, labels, RandomForestClassifier(random_state=0), 500)
            ),
            "rfe_svm": last_columns(eliminate(scale(known), labels, SVC(kernel="linear"), 500)),
        }
    else:
        booster = XGBClassifier(max_bin=steps.XGBoostGain().max_bin, n_jobs=1).fit(known, labels)
        sizes = {f"xgboost_{n}": n for n in (10, 50, 100, 1000) if part == "full"} | {part: 500}
        chosen = {name: top(booster.feature_importances_, n) for name, n in sizes.items()}
    models = {
        "logistic_l1": l1_logistic(**BALANCED),
        "logistic_l2": LogisticRegression(max_iter=1000, **BALANCED),
        "svm": CalibratedClassifierCV(SVC(**BALANCED), ensemble=False),
        "random_forest": RandomForestClassifier(random_state=0, **BALANCED),
    }
    rows = []
    for ablation, columns in chosen.items():
        scaled = StandardScaler().fit(known[:, columns]).transform(X[:, columns])
        for name, model in models.items():
            p = model.fit(scaled[train], labels).predict_proba(scaled[test])
            rows.append((ablation, name, np.mean(p.argmax(axis=1) == y[test])))
    return rows


def gaussian(distances):
    return np.exp(-(distances**2) / (2 * np.median(distances, axis=1, keepdims=True) ** 2))


def micro_ai_prepared(raw, batch, train, test, combat):
    rows, own = np.r_[train, test], np.arange(len(train))
    X = make_pipeline(steps.Log(), steps.Quantile()).fit(raw[train]).transform(raw[rows])
    X = corrected(X, raw[rows], batch[rows], own) if combat else X
    X = KNNImputer(n_neighbors=10, weights=gaussian).fit(X[own]).transform(X)
    X = X[:, np.argsort(-stats.median_abs_deviation(X[own]))[: int(0.4 * X.shape[1])]]
    return X[own], X[len(train) :]


def attended(X, held, y):
    moments = X.mean(axis=0), X.std(axis=0), stats.skew(X), stats.kurtosis(X)
    statistics = scale(np.column_stack([*moments, mutual_info_classif(X, y, random_state=0)]))
    logits = train_attention(statistics.astype("f4"), scale(X).astype("f4"), y, 64, 0)
    kept = np.argsort(-logits)[:1000]
    return X[:, kept], held[:, kept], softmax(logits)[kept]


def rfecv(splits, labels, truths):
    """Give each split's columns at the size with the best inner accuracy. The outer one is last."""
    forest, paths = RandomForestClassifier(random_state=0), []
    for (X, held, weights), y, truth in zip(splits[:-1], labels, truths, strict=False):
        rounds = eliminate(X, y, forest, 1, weights)
        paths.append({len(c): (c, fitted.score(held[:, c], truth)) for c, fitted in rounds})
    best = max(sorted(paths[0]), key=lambda size: sum(path[size][1] for path in paths))
    X, _, weights = splits[-1]
    outer = last_columns(eliminate(X, labels[-1], forest, best, weights))
    return [*(path[best][0] for path in paths), outer]


def members(X, held, y):
    scaler = StandardScaler().fit(X)
    boosting = {"n_estimators": 200, "max_depth": 6, "n_iter_no_change": 10, "random_state": 0}
    models = [
        GradientBoostingClassifier(**boosting),
        RandomForestClassifier(500, random_state=0),
        CalibratedClassifierCV(SVC(gamma="auto"), ensemble=False),
    ]
    return [m.fit(scaler.transform(X), y).predict_proba(scaler.transform(held)) for m in models]


def blend(inner, truth, outer, fit_weights=True, calibrate=True):
    weights, likelihoods = np.ones(3) / 3, inner[:, np.arange(len(truth)), truth]
    if fit_weights:
        simplex = {
            "bounds": [(0, 1)] * 3,
            "constraints": {"type": "eq", "fun": lambda w: sum(w) - 1},
        }
        weights = minimize(lambda w: -np.log(w @ likelihoods + 1e-9).mean(), weights, **simplex).x
    inner, outer = (np.tensordot(weights, p, 1) for p in (inner, outer))
    if not calibrate:
        return outer
    isotonic = IsotonicRegression(out_of_bounds="clip")
    p = [isotonic.fit(inner[:, c], truth == c).predict(outer[:, c]) for c in range(inner.shape[1])]
    p = np.clip(np.column_stack(p), 1 / len(truth), 1 - 1 / len(truth))
    return (p / p.sum(axis=1, keepdims=True) + outer) / 2


def micro_ai(raw, y, batch, test, part):
    train = np.flatnonzero(~test)
    inner = StratifiedKFold(3, shuffle=True, random_state=0).split(train, y[train])
    rows = [*((train[a], train[b]) for a, b in inner), (train, np.flatnonzero(test))]
    labels, truths = ([y[pair[side]] for pair in rows] for side in (0, 1))
    plain = [micro_ai_prepared(raw, batch, *pair, part == "full") for pair in rows]
    focused = [attended(*split, own) for split, own in zip(plain, labels, strict=True)]
    variants = {part: (focused, rfecv(focused, labels, truths))}
    if part == "full":
        unweighted = [(*split, None) for split in plain]
        variants["no_attention"] = unweighted, rfecv(unweighted, labels, truths)
        variants["no_rfecv"] = focused, [slice(None)] * 4
    answers = {}
    for name, (splits, chosen) in variants.items():
        each = zip(splits, chosen, labels, strict=True)
        *held_out, outer = (members(s[0][:, c], s[1][:, c], own) for s, c, own in each)
        fits = np.concatenate(held_out, axis=1), np.concatenate(truths[:-1]), outer
        answers[name] = blend(*fits)
        if name == "full":
            answers["no_calibration"] = blend(*fits, calibrate=False)
            answers["equal_weights"] = blend(*fits, fit_weights=False)
            answers |= dict(zip(["gbm_only", "forest_only", "svm_only"], outer, strict=True))
    return [(name, "ensemble", np.mean(p.argmax(axis=1) == y[test])) for name, p in answers.items()]


STUDIES = {  # longest jobs first
    "xgb-bif": (xgb_bif, ["others", "mutual_info", "full", "no_combat"]),
    "micro-ai": (micro_ai, ["full", "no_combat"]),
}


def quietly(study, *arguments):
    with warnings.catch_warnings(action="ignore"):
        return study(*arguments)


def main(preset, folder, label, batch, folds_file):
    matrix = pd.read_csv(Path(folder) / "matrix.tsv.gz", sep="\t", index_col=0).T
    samples = pd.read_csv(Path(folder) / "samples.tsv", sep="\t", index_col=0).dropna(subset=label)
    X = np.ascontiguousarray(matrix.loc[samples.index])
    y, batches = pd.factorize(samples[label])[0], samples.assign(none="")[batch].to_numpy(object)
    tests = [samples.index.isin(ids) for ids in json.loads(Path(folds_file).read_text())]
    study, parts = STUDIES[preset]
    parts = [part for part in parts if batches.any() or part != "no_combat"]
    jobs = [delayed(quietly)(study, X, y, batches, test, part) for part in parts for test in tests]
    rows = [row for result in Parallel(CORES, batch_size=1)(jobs) for row in result]
    scores = pd.DataFrame(rows, columns=["ablation", "model", "accuracy"])
    print(scores.groupby(["ablation", "model"], as_index=False).mean().to_json(orient="records"))


if __name__ == "__main__":
    main(*sys.argv[1:])
