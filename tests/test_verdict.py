"""What the opening sentences say, and the tables behind them."""

import numpy as np
import pytest
from scipy import stats
from studies import simulate, small_sweep

from omicsweep.jobs import audit, open_run
from omicsweep.jobs.results.verdict import verdict
from omicsweep.storage import InputError


def said(run, scope=0):
    return [" ".join(part) for part in verdict(run, run.scopes[scope])]


def test_a_clean_study_raises_no_alarm(sweep, tmp_path):
    matrix, samples = simulate(120, effect=3)
    rng = np.random.default_rng(0)
    samples = samples.assign(plate=rng.integers(6, size=120), tumor_site=samples["kind"])
    finished = sweep(small_sweep(tmp_path, (matrix, samples), models=["logistic", "baseline"]))
    findings, warnings = said(finished)
    assert (
        "The best of 2 configurations is logistic" in findings and "beats every other" in findings
    )
    assert not warnings
    assert set(finished.confounders["column"]) == {"plate", "site"}


@pytest.mark.parametrize("column", ["SeqPlateID", "extraction"])
def test_a_confounder_is_named_whether_listed_or_not(sweep, tmp_path, column):
    matrix, samples = simulate(120)
    samples[column] = samples["kind"].where(np.arange(120) % 10 > 0, "mixed") + "1"
    listed = {"confounders": "Extraction"} if column == "extraction" else {}
    finished = sweep(small_sweep(tmp_path, (matrix, samples), listed))
    assert f"from {column} 0.9" in said(finished)[1] and "no omics at all" in said(finished)[1]
    assert finished.confounders.set_index("column")["alarm"].to_dict() == {column: 1, "site": 0}


def test_a_weak_confounder_is_set_beside_the_omics(sweep, tmp_path):
    matrix, samples = simulate(600, effect=4)
    samples["plate"] = samples["kind"].where(np.random.default_rng(0).random(600) < 0.25, "mixed")
    warnings = said(sweep(small_sweep(tmp_path, (matrix, samples))))[1]
    assert "from plate" in warnings and "only part of their score" in warnings


def test_mixed_sample_types_are_pointed_out_unless_they_are_the_label(sweep, tmp_path):
    matrix, samples = simulate()
    samples["Sample Type"] = np.where(np.arange(72) % 6, "Tumor", "Normal")
    assert "60 Tumor, 12 Normal" in said(sweep(small_sweep(tmp_path, (matrix, samples))))[1]
    by_type = small_sweep(tmp_path, (matrix, samples), {"label": "Sample Type"})
    assert "sample types" not in said(sweep(by_type, "other"))[1]


def test_noise_is_not_told_from_guessing(sweep, tmp_path):
    models = {f"knn{k}": {"type": "knn", "n_neighbors": k} for k in range(1, 16)}
    finished = sweep(small_sweep(tmp_path, simulate(effect=0), models=models))
    (winner,) = finished.winners.itertuples()
    assert winner.corrected < winner.score
    assert "not clearly better than guessing" in said(finished)[1]


def test_comparisons_follow_from_the_scores_and_predictions(sweep, tmp_path):
    content = small_sweep(tmp_path, models=["logistic", "knn", "baseline"], seeds=[0, 1])
    finished = sweep(content)
    rows = finished.comparisons.query("family == 'winner'").set_index("model")
    winner, row = rows["against_model"].iloc[0], rows.loc["baseline"]
    scores = finished.scores.pivot(
        index=["seed", "fold"], columns="model", values="balanced_accuracy"
    )
    d = scores["baseline"] - scores[winner]
    t = d.mean() / np.sqrt((1 / 6 + 1 / 2) * d.var())
    assert (row["difference"], row["p"]) == pytest.approx((d.mean(), 2 * stats.t.sf(abs(t), 5)))
    first = finished.predictions.query("seed == 0").eval("right = truth == predicted")
    right = first.pivot(index="sample", columns="model", values="right")
    only = (right["baseline"] & ~right[winner]).sum(), (right[winner] & ~right["baseline"]).sum()
    assert row["mcnemar_p"] == pytest.approx(stats.binomtest(only[0], sum(only)).pvalue)


def test_one_test_set_is_bootstrapped_and_repeating_cohorts_adds_no_evidence(sweep, tmp_path):
    keys = {
        "validation": [{"scheme": "holdout", "test_size": 0.5}, "cohort"],
        "models": ["logistic", "knn"],
    }
    content = small_sweep(tmp_path, None, {"cohort": "site"}, **keys)
    once = sweep(content)
    assert once.comparisons.groupby("validation")["test"].first().to_dict() == {
        "cohort": "corrected t",
        "holdout": "bootstrap",
    }
    assert once.summary.eval("accuracy_low < accuracy < accuracy_high").all()
    assert list(once.validations["first_validation"]) == ["holdout"] * 2
    thrice = sweep(content | {"seeds": [0, 1, 2]})
    low = [run.summary.query("validation == 'cohort'")["accuracy_low"] for run in (once, thrice)]
    np.testing.assert_allclose(*low)


def test_the_audit_finds_signal_resumes_and_stays_out_of_the_scores(sweep, client, tmp_path):
    finished = sweep(small_sweep(tmp_path, simulate(effect=2.5), {"group": "pair"}))
    (tmp_path / "matrix.csv").unlink()
    few = audit(finished.path, client, permutations=5, quiet=True).tables["permutations"]
    log = finished.path / "results/seconds.log"
    before = log.read_text()
    found = audit(finished.path, client, permutations=19, quiet=True)
    honest, null = found.tables["audit"].iloc[0], found.tables["permutations"]["score"]
    assert (honest["score"], honest["p"]) == pytest.approx((finished.winners["score"][0], 0.05))
    assert list(null[:5]) == list(few["score"]) and abs(null.mean() - 1 / 3) < 0.05
    reopened = open_run(finished.path)
    assert not set(before.split()[::2]) & set(log.read_text().removeprefix(before).split()[::2])
    assert reopened.scores.equals(finished.scores)
    assert "LEAK: groups ignored" in reopened.folder.report.read_text()


def test_the_audit_shows_what_each_leak_adds_to_noise(sweep, client, tmp_path):
    matrix, samples = simulate(features=600, classes="ab", effect=0)
    matrix.iloc[1::2] = matrix.iloc[::2].to_numpy()
    pipeline = ["zeros", "clr", {"select": {"method": "anova", "keep": 20}}]
    content = small_sweep(tmp_path, (matrix, samples), {"group": "pair"}, pipeline=pipeline)
    table = audit(sweep(content).path, client, permutations=9, quiet=True).tables["audit"]
    assert table["p"][0] > 0.1
    assert (table.query("leaks")["difference"] > 0.2).tolist() == [True] * 3
    # Another sweep in the same folder has not been audited.
    assert not sweep(content | {"seeds": [1]}).analyses


def test_a_saved_class_is_imported_only_with_trust(sweep, client, tmp_path):
    models = {"mine": {"class": "user_classes.Troubled", "flag": "absent"}}
    path = sweep(small_sweep(tmp_path, models=models)).path
    with pytest.raises(InputError, match="--trust user_classes"):
        audit(path, client, quiet=True)
    with pytest.raises(InputError, match="Did you mean 'mine'"):
        audit(path, client, model="mien", quiet=True)
    assert audit(path, client, permutations=1, trust=["user_classes"], quiet=True).tables
