import numpy as np
import pandas as pd
import pytest
from studies import simulate, small_sweep, write_study

from omicsweep.jobs.sweeps.preparation import prepare
from omicsweep.storage import InputError


def in_form(form):
    counts, samples = simulate(60, features=40, classes=("a", "b"), effect=4)
    counts = counts * 20 + 3
    gaps = np.random.default_rng(0).random(counts.shape) < 0.05
    gaps[0, 5:] = True
    forms = {"counts": counts, "linear": counts * 1.37 - 5, "log": np.log2(counts)}
    return forms.get(form, np.log2(counts).mask(gaps)), samples


@pytest.mark.parametrize("form", ["counts", "linear", "log", "gaps"])
@pytest.mark.parametrize(("preset", "n_ablations"), [("xgb-bif", 12), ("micro-ai", 9)])
def test_both_presets_run_unedited_on_any_scale(sweep, tmp_path, preset, n_ablations, form):
    content = write_study(tmp_path, *in_form(form))
    quick = {"seeds": [0], "validation": {"scheme": "holdout", "inner_folds": 2, "test_size": 0.3}}
    finished = sweep(content | quick | {"preset": preset})
    assert not finished.failures
    assert finished.scores["ablation"].nunique() == n_ablations
    assert finished.summary["accuracy"][0] > 0.85
    notes = finished.manifest["notes"]
    assert notes.count("study: combat does nothing, because the dataset names no batch.") == 1
    assert ("log" in set(finished.steps["step"])) == (form in ("counts", "linear"))
    assert any("1 sample with most values missing" in note for note in notes) == (form == "gaps")
    assert any("sets negative values to 0" in note for note in notes) == (form == "linear")
    if preset == "micro-ai":
        left = finished.steps.query("ablation == 'full' and measure == 'features left'")
        assert left.set_index("step")["mean"]["mad_filter"] == 16
        assert finished.attention["feature"][0] in ("f00", "f01")


@pytest.mark.parametrize("method", ["rfe_forest", "anova"])
def test_auto_keep_takes_the_smallest_size_with_the_best_score(sweep, tmp_path, method):
    matrix, samples = simulate(96, classes=[*"abcd"], effect=0)
    # Two features give the class exactly; neither does alone.
    matrix["f03"] = samples["kind"].isin([*"ab"]) * 100
    matrix["f09"] = samples["kind"].isin([*"ac"]) * 100
    pipeline = [{"select": {"method": method, "keep": "auto"}}]
    finished = sweep(small_sweep(tmp_path, (matrix, samples), pipeline=pipeline))
    assert sorted(finished.features["feature"]) == ["f03", "f09"]
    assert finished.fits[method] == 3 * (2 + 1)


def test_changing_the_method_drops_the_old_methods_parameters(tmp_path):
    pipeline = [{"select": {"method": "rfe_forest", "keep": 4, "step": 2}}]
    ablations = {"other": {"set": {"select.C": 3, "select.method": "lasso"}}}
    job = prepare(small_sweep(tmp_path, pipeline=pipeline, ablations=ablations), tmp_path / "run")
    assert job.pipelines[0].steps[0].parameters() == {"keep": 4, "C": 3}


def test_a_batch_that_nearly_is_the_label_gives_no_false_result(sweep, tmp_path):
    """Sparse counts with random labels. Corrected zeros would give the batch, and so the label."""
    rng = np.random.default_rng(0)
    ids = pd.Index([f"s{i}" for i in range(120)], name="id")
    counts = rng.poisson(np.geomspace(0.1, 300, 400) * rng.gamma(2, 0.5, (120, 400)))
    label = np.arange(120) % 2
    samples = pd.DataFrame({"kind": label, "plate": label ^ (np.arange(120) < 6)}, ids)
    study = pd.DataFrame(counts, ids).add_prefix("g"), samples
    keys = {"pipeline": ["log", "quantile", "combat"], "models": ["random_forest"]}
    finished = sweep(small_sweep(tmp_path, study, {"batch": "plate"}, **keys))
    scores = finished.ablations.set_index("ablation")["accuracy"]
    assert list(scores.index) == ["full", "no_combat"]
    assert scores["full"] < 0.62


def test_a_step_is_keyed_by_the_annotations_that_it_reads(sweep, tmp_path):
    matrix, samples = simulate()
    study = (
        matrix + np.random.default_rng(0).random(matrix.shape),
        samples.assign(plate=np.arange(72) // 7 % 2),
    )
    keys = {"pipeline": ["log", "combat"]}
    first = sweep(small_sweep(tmp_path, study, {"batch": "site", "scale": "linear"}, **keys))
    second = sweep(small_sweep(tmp_path, study, {"batch": "plate", "scale": "linear"}, **keys))
    assert second.fits == {"combat": 3, "logistic": 3}
    assert not first.predictions.equals(second.predictions)


@pytest.mark.parametrize(
    ("dataset", "combat", "message"),
    [
        ({"batch": "site"}, {"covariates": ["KIND"]}, "gives the label away"),
        ({"batch": "site"}, {"covariates": "copy"}, "gives the label away"),
        ({"batch": "kind"}, {}, "gives the label away"),
        ({"batch": "site"}, {"covariates": ["age"]}, "unknown column 'age'"),
        ({"batch": "site"}, {"reference": "site9"}, "unknown reference batch"),
    ],
)
def test_combat_never_reads_the_label(tmp_path, dataset, combat, message):
    matrix, samples = simulate()
    study = matrix, samples.assign(copy=samples["kind"] + "x")
    with pytest.raises(InputError, match=message):
        prepare(
            small_sweep(tmp_path, study, dataset, pipeline=[{"combat": combat}]), tmp_path / "r"
        )
