import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from studies import simulate, small_sweep

from omicsweep.jobs import run
from omicsweep.jobs.cli.terminal import show_run
from omicsweep.jobs.sweeps.preparation import prepare

CLASSES = ("Stage II", "HER2+", "=1+1")


@pytest.fixture(scope="module")
def finished(client, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    matrix, samples = simulate(classes=CLASSES, effect=2.5)
    matrix = matrix.rename(columns={"f00": "[Eubacterium] rectale", "f01": "@<b>"})
    content = small_sweep(
        folder,
        (matrix, samples),
        {"cohort": "site"},
        pipeline=["zeros", "clr", {"select": {"keep": 4}}],
        models={"[bold]x": {"type": "xgboost", "n_estimators": 5}, "baseline": {}},
        ablations={"raw": {"pipeline": []}, "full": {}},
        zero_schemes=["half_min", "pseudocount"],
        validation=[{"folds": 3}, "cohort"],
        seeds=[0, 1],
    )
    return run(content, folder / "run", client, quiet=True, report=False)


def one(table, **keys):
    keys = {"validation": "kfold", "ablation": "full", "zero_scheme": "half_min"} | keys
    return table[(table[list(keys)] == pd.Series(keys)).all(axis=1)]


def test_scores_follow_from_the_predictions_file(finished):
    saved = pd.read_parquet(finished.path / "tables/predictions.parquet")
    fold = one(saved, model="[bold]x", seed=1, fold="2")
    (score,) = one(finished.scores, model="[bold]x", seed=1, fold=2).itertuples()
    p = fold[[f"p_{name}" for name in sorted(CLASSES)]]
    assert score.accuracy == metrics.accuracy_score(fold["truth"], fold["predicted"])
    assert score.auroc == pytest.approx(metrics.roc_auc_score(fold["truth"], p, multi_class="ovr"))
    assert (score.n_train, score.n_test, score.n_features) == (48, 24, 4)
    assert one(saved, model="baseline", seed=0)["sample"].is_unique


def test_summary_has_the_corrected_interval_and_ranks_within_a_validation(finished):
    folds = one(finished.scores, model="[bold]x")["brier"]
    (row,) = one(finished.summary, model="[bold]x").itertuples()
    error = np.sqrt((1 / 6 + 24 / 48) * folds.var())
    assert (row.brier_low, row.brier_high) == pytest.approx(
        stats.t.interval(0.95, 5, folds.mean(), error)
    )
    for _, part in finished.summary.groupby("validation"):
        assert list(part["rank"]) == [1, 2, 3, 4, 5, 6]
        assert part["balanced_accuracy"].round(9).is_monotonic_decreasing


def test_comparisons_measure_from_the_full_pipeline(finished):
    def score(table, **keys):
        return one(table, model="[bold]x", **keys).iloc[0]

    full = score(finished.summary)["balanced_accuracy"]
    for table, keys in (
        (finished.ablations, {"ablation": "raw", "zero_scheme": "none"}),
        (finished.zero_schemes, {"zero_scheme": "pseudocount"}),
    ):
        expected = score(finished.summary, **keys)["balanced_accuracy"] - full
        assert score(table, **keys)["difference"] == pytest.approx(expected)
    assert list(one(finished.models)["difference"]) == pytest.approx([0, 1 / 3 - full])


def test_per_class_and_features(finished):
    recalls = one(finished.per_class, model="[bold]x").set_index("class")["recall"]
    assert sorted(recalls.index) == sorted(CLASSES)
    assert recalls.mean() == pytest.approx(one(finished.models)["balanced_accuracy"].iloc[0])
    features = one(finished.features)
    assert set(features["feature"][:3]) == {"[Eubacterium] rectale", "@<b>", "f02"}
    assert features["frequency"].sum() == pytest.approx(4)


def test_names_stay_text_in_spreadsheets_and_the_terminal(finished, capsys):
    assert "'=1+1" in set(pd.read_csv(finished.path / "tables/per_class.csv")["class"])
    assert "'@<b>" in set(pd.read_csv(finished.path / "tables/features.csv")["feature"])
    assert pd.read_csv(finished.path / "tables/models.csv")["difference"].dtype == float
    show_run(finished)
    assert "[bold]x" in capsys.readouterr().out


def test_cohorts_that_lack_classes_score_what_is_defined_and_say_so(sweep, tmp_path, capsys):
    matrix, samples = simulate()
    samples["site"] = np.where(samples["kind"] == "a", "only_a", samples["site"])
    samples.loc[["s002", "s003"], "kind"] = "d"
    content = small_sweep(tmp_path, (matrix, samples), {"cohort": "site"}, validation="cohort")
    finished = sweep(content | {"models": {"xgboost": {"n_estimators": [2, 3]}}})
    assert not finished.failures
    assert list(finished.scores["auroc"].isna()) == [True, False, False, False, False]
    assert (finished.predictions.query("fold == 'only_a'")["p_a"] == 0).all()
    assert any("only_a trains on no 'a'" in note for note in finished.manifest["notes"])
    show_run(finished)
    assert "auroc is defined on only 4 of 5 folds" in capsys.readouterr().out


def test_nested_tuning_matches_grid_search(sweep, tmp_path):
    matrix, samples = simulate(90, effect=1)
    grid = [1, 3, 9, 25]
    keys = {"pipeline": ["standardize"], "models": {"knn": {"n_neighbors": grid}}}
    content = small_sweep(tmp_path, (matrix, samples), **keys)
    finished = sweep(content)
    for cell in prepare(content, tmp_path / "run").plan.cells:
        evaluation, split = cell.trial.evaluation, cell.trial.split
        inner = evaluation.scheme.inner(evaluation.study, split, 0)
        search = GridSearchCV(
            make_pipeline(StandardScaler(), KNeighborsClassifier()),
            {"kneighborsclassifier__n_neighbors": grid},
            scoring="balanced_accuracy",
            cv=[tuple(np.searchsorted(split.train, s) for s in (i.train, i.test)) for i in inner],
        ).fit(matrix.iloc[split.train], samples["kind"].iloc[split.train])
        chosen = json.loads(finished.scores["chosen"][split.name])
        assert chosen == {"n_neighbors": grid[search.best_index_]}
        ours = finished.predictions.query("fold == @split.name").filter(like="p_")
        np.testing.assert_allclose(ours, search.predict_proba(matrix.iloc[split.test]))
