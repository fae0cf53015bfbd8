import json
import zipfile

import numpy as np
import pandas as pd
import pytest
import skops.io
from click.testing import CliRunner
from sklearn.base import is_classifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from studies import (
    EVERY_MODEL,
    EVERY_STEP,
    every_part,
    omicsweep,
    simulate,
    small_sweep,
    with_gaps,
    write_study,
)

from omicsweep.engine.frozen.encoding import decode_state
from omicsweep.engine.user_class import trusting_only
from omicsweep.jobs import fit, load_model, run
from omicsweep.jobs.cli import main
from omicsweep.storage import InputError
from omicsweep.storage.dataset import write_dataset
from omicsweep.storage.importing import load_dataset


@pytest.fixture(scope="module")
def everything(client, tmp_path_factory):
    folder = tmp_path_factory.mktemp("everything")
    validation = {"scheme": "holdout", "inner_folds": 2}
    return run(
        every_part(folder, validation=validation), folder / "run", client, quiet=True, report=False
    )


@pytest.mark.parametrize(
    "choice",
    [{"ablation": "full", "model": m} for m in EVERY_MODEL] + [{"ablation": s} for s in EVERY_STEP],
    ids=lambda choice: [*choice.values()][-1],
)
def test_every_part_gives_after_saving_what_it_gave_in_the_engine(
    everything, client, tmp_path, choice
):
    before = set(everything.path.glob("results/*.zip"))
    model = fit(everything.path, tmp_path / "model", client, quiet=True, **choice)
    matrix, samples = with_gaps()
    together = model.predict_proba(matrix, samples)
    # Training on all rows also predicts the first one, from states that were never saved.
    new = [zipfile.ZipFile(p) for p in set(everything.path.glob("results/*.zip")) - before]
    answers = [np.load(z.open(n)) for z in new for n in z.namelist() if "probabilities" in n]
    assert any(np.allclose(p, together[:1], atol=1e-7) for p in answers if len(p) == 1)
    alone = model.predict_proba(matrix.iloc[[5], ::-1], samples)
    np.testing.assert_allclose(alone, together[[5]], atol=1e-7)


def expression(seed=0, n=90):
    _, samples = simulate(n, classes=("normal", "tumour"))
    rng, base = np.random.default_rng(seed), np.random.default_rng(9).uniform(5, 11, 40)
    samples["plate"] = np.where(np.arange(n) // 4 % 2, "P1", "P2")
    logs = rng.normal(base, 0.5, (n, 40)) + np.outer(samples["kind"] == "tumour", np.arange(40) < 8)
    logs += 0.4 * (samples["plate"] == "P1").to_numpy()[:, None]
    return pd.DataFrame(logs, samples.index, [f"G{i}" for i in range(40)]), samples


@pytest.mark.parametrize("preset", ["microaibiome", "xgb-bif", "micro-ai"])
def test_a_preset_predicts_the_same_in_a_new_process(sweep, client, tmp_path, preset):
    matrix, samples = expression()
    content = write_study(tmp_path, 2**matrix, samples, batch="plate")
    content |= {"preset": preset, "ablations": ["full"], "seeds": 0, "zero_schemes": "half_min"}
    finished = sweep(content | {"validation": {"scheme": "holdout", "inner_folds": 2}})
    model = fit(finished.path, tmp_path / "model", client, ablation="full", quiet=True)
    matrix, samples = expression(seed=1)
    (2**matrix).sample(frac=1, axis=1, random_state=0).T.rename(index=str.lower).to_csv(
        tmp_path / "new.csv"
    )
    samples.assign(plate=samples["plate"].str.lower()).to_csv(tmp_path / "new_samples.csv")
    files = tmp_path / "new.csv", "--samples", tmp_path / "new_samples.csv"
    assert (
        omicsweep("predict", tmp_path / "model", *files, "-o", tmp_path / "p.csv").returncode == 0
    )
    written = pd.read_csv(tmp_path / "p.csv", index_col="sample")
    assert list(written) == ["predicted", "confidence", "p_normal", "p_tumour"]
    np.testing.assert_allclose(
        written.filter(like="p_"), model.predict_proba(2**matrix, samples), atol=1e-9
    )
    alone = model.predict_proba(2 ** matrix.iloc[[7]], samples)
    np.testing.assert_allclose(alone, written.filter(like="p_").iloc[[7]], atol=1e-9)
    assert (written["predicted"] == samples["kind"]).mean() > 0.85


@pytest.fixture(scope="module")
def saved(client, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    content = small_sweep(folder, expression(), pipeline=["log", "standardize"])
    run(content, folder / "run", client, quiet=True, report=False)
    fit(folder / "run", folder / "model", client, quiet=True)
    return folder / "model"


def test_a_saved_model_is_scikit_learns_own_fit_with_its_provenance(saved, client):
    model, (matrix, samples), (new, truth) = load_model(saved), expression(), expression(1)
    theirs = make_pipeline(StandardScaler(), LogisticRegression()).fit(matrix, samples["kind"])
    np.testing.assert_allclose(model.predict_proba(new), theirs.predict_proba(new), atol=1e-4)
    assert is_classifier(model) and model.score(new, truth["kind"]) > 0.9
    assert list(model.predict(new[model.feature_names_in_].to_numpy())) == list(model.predict(new))
    assert model.about["score"]["metric"] == "auroc" and model.about["n_samples"] == 90
    with pytest.raises(InputError, match="--overwrite"):
        fit(saved.parent / "run", saved, client, quiet=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.iloc[:, 12:], "12 of the 40 features that the model uses are absent"),
        (lambda m: m.add_prefix("probe_"), "No feature matches"),
        (lambda m: 2**m, "on the linear scale.*--align"),
        (lambda m: 2 ** m.iloc[:1], "on the linear scale"),
        (lambda m: (m - m.mean()) / m.std(), "not on the model's scale"),
        (lambda m: ((m - m.mean()) / m.std()).iloc[:1], "not on the model's scale"),
        (lambda m: m + 3, "beyond every class"),
        (lambda m: m.mask((m.index == "s003")[:, None] & (m > 0)), "missing in 's003'"),
        (lambda m: m.mask((m.index == "s003")[:, None] & (m > 0), 0), "'s003' are far outside"),
    ],
)
def test_data_unlike_the_training_data_is_refused(saved, change, message):
    with pytest.raises(InputError, match=message):
        load_model(saved).predict(change(expression(1)[0]))


def test_align_and_a_few_absent_features_keep_the_accuracy(saved):
    model, (new, samples) = load_model(saved, align=True), expression(1)
    for changed in (2**new, (new - new.mean()) / new.std(), new.iloc[:, 2:-3]):
        assert model.score(changed, samples["kind"]) > 0.9
    normals = new[samples["kind"] == "normal"]
    assert (model.predict(normals) == "normal").mean() > 0.9
    with pytest.raises(InputError, match="too few to align"):
        model.predict(new.iloc[:5] + 3)


def test_json_output_and_orientation_by_feature_names(saved, tmp_path):
    new = expression(1)[0].iloc[:3].rename(index={"s000": "=1+1"}).rename_axis("")
    new.to_csv(tmp_path / "new.csv")
    for out in ("p.json", "p.csv"):
        command = ["predict", str(saved), str(tmp_path / "new.csv"), "-o", str(tmp_path / out)]
        assert [CliRunner().invoke(main, command).exit_code for _ in range(2)] == [0, 2]
    rows = json.loads((tmp_path / "p.json").read_text())
    assert [row["sample"] for row in rows] == ["=1+1", "s001", "s002"]
    assert [row["predicted"] for row in rows] == list(load_model(saved).predict(new))
    assert "'=1+1" in (tmp_path / "p.csv").read_text()


def test_compositions_and_covariates(sweep, client, tmp_path):
    matrix, samples = simulate(effect=3)
    samples["age"] = np.arange(72)
    path = sweep(small_sweep(tmp_path, (matrix, samples), {"covariates": "age"})).path
    model = fit(path, tmp_path / "model", client, ablation="with_clinical", quiet=True)
    percentages = 100 * matrix.div(matrix.sum(axis=1), axis=0)
    expected = model.predict_proba(matrix, samples)
    np.testing.assert_allclose(model.predict_proba(percentages, samples[::-1]), expected)
    with pytest.raises(InputError, match="needs the sample column 'age'"):
        model.predict(matrix)
    with pytest.raises(InputError, match="needs abundances"):
        model.predict(np.log1p(matrix), samples)


def test_a_users_class_loads_only_with_trust(sweep, client, tmp_path):
    models = {"mine": {"class": "user_classes.Troubled", "flag": "absent"}}
    path = sweep(small_sweep(tmp_path, models=models)).path
    fit(path, tmp_path / "model", client, trust=["user_classes"], quiet=True)
    with pytest.raises(InputError, match="--trust user_classes"):
        load_model(tmp_path / "model")
    assert len(load_model(tmp_path / "model", trust=["user_classes"]).predict(simulate()[0])) == 72


def test_an_estimator_that_holds_a_foreign_function_is_refused():
    dumped = np.frombuffer(skops.io.dumps(FunctionTransformer(json.dumps)), np.uint8)
    with trusting_only([]), pytest.raises(InputError, match="--trust json"):
        decode_state({"transformer": dumped})


def test_a_damaged_or_newer_model_is_refused(saved, tmp_path):
    (tmp_path / "cut").write_bytes(saved.read_bytes()[:-200])
    with zipfile.ZipFile(tmp_path / "newer", "w") as archive:
        archive.writestr("model.json", '{"format_version": 99}')
    for name, message in (("cut", "not a readable"), ("newer", "format version 99")):
        with pytest.raises(InputError, match=message):
            load_model(tmp_path / name)


def test_a_run_whose_store_moved_says_how_to_go_on(sweep, client, tmp_path):
    content = small_sweep(tmp_path)
    dataset = load_dataset(tmp_path / "matrix.csv", [tmp_path / "samples.csv"])[0]
    write_dataset(dataset, tmp_path / "old.zarr")
    content["datasets"]["study"] = {"matrix": tmp_path / "old.zarr", "label": "kind"}
    sweep(content)
    content["datasets"]["study"]["matrix"] = (tmp_path / "old.zarr").rename(tmp_path / "new.zarr")
    with pytest.raises(InputError, match="Run the sweep again"):
        fit(tmp_path / "run", tmp_path / "model", client, quiet=True)
    assert not sweep(content).fits
    assert fit(tmp_path / "run", tmp_path / "model", client, quiet=True).about["n_samples"] == 72


def test_an_array_is_read_in_the_training_matrixs_order(sweep, client, tmp_path):
    matrix, samples = simulate()
    matrix = matrix.iloc[:, ::-1]
    finished = sweep(small_sweep(tmp_path, (matrix, samples)))
    model = fit(finished.path, tmp_path / "model", client, quiet=True)
    assert list(model.feature_names_in_) == list(matrix.columns)
    np.testing.assert_array_equal(model.predict_proba(matrix.values), model.predict_proba(matrix))
