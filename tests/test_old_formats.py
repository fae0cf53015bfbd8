"""What a release saved opens, whole, in this one."""

import shutil

import pandas as pd
import pytest
from studies import ROOT

from omicsweep import jobs
from omicsweep.storage import dataset, model_file, open_dataset, run_folder

NEWEST = max(module.FORMAT_VERSION for module in (dataset, run_folder, model_file))


@pytest.fixture(params=range(1, NEWEST + 1))
def saved(request, tmp_path):
    shutil.unpack_archive(ROOT / f"tests/saved/version-{request.param}.zip", tmp_path)
    return tmp_path


def test_a_store_holds_its_values_and_annotations(saved):
    store = open_dataset(saved / "study.zarr")
    for name, file, kind in (("matrix", "matrix", float), ("annotations", "samples", str)):
        expected = pd.read_csv(saved / f"{file}.csv", index_col=0, dtype=str).astype(kind)
        found = store[name].to_pandas()[expected.columns]
        pd.testing.assert_frame_equal(found, expected, check_names=False, check_dtype=False)


def test_a_run_gives_its_tables_and_its_report(saved):
    run = jobs.open_run(saved / "run")
    for name in ("predictions", "summary"):
        expected = pd.read_parquet(saved / f"{name}.parquet")
        found = getattr(run, name)[expected.columns]
        pd.testing.assert_frame_equal(found, expected, check_dtype=False)
    assert set(run.analyses) == {"audit", "explain"}
    run.write_tables()
    assert "Biomarkers" in run.write_report().read_text()


@pytest.mark.parametrize("name", ["logistic", "ensemble"])
def test_a_model_predicts_as_it_did(saved, name):
    model = jobs.load_model(saved / f"{name}.model")
    jobs.predict(model, saved / "study.zarr", saved / "now.csv", quiet=True)
    now, then = (pd.read_csv(saved / file) for file in ("now.csv", f"{name}.csv"))
    pd.testing.assert_frame_equal(now, then, atol=1e-6)


def test_a_run_can_still_be_fitted(saved, client):
    model = jobs.fit(saved / "run", saved / "new.model", client, ablation="full", quiet=True)
    assert list(model.classes_) == ["a", "b", "c"]
