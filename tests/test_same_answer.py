"""Guarantee 2, over every registered step and model."""

import pytest
from studies import (
    assert_same_predictions,
    every_part,
    with_gaps,
)

from omicsweep.jobs import run
from omicsweep.storage.dataset import make_dataset, write_dataset


@pytest.fixture(scope="module")
def content(tmp_path_factory):
    return every_part(tmp_path_factory.mktemp("study"))


@pytest.fixture(scope="module")
def expected(content, client, tmp_path_factory):
    finished = run(content, tmp_path_factory.mktemp("run"), client, quiet=True)
    assert not finished.failures
    return finished.predictions


def test_one_worker_gives_what_two_give(content, expected, tmp_path):
    assert_same_predictions(run(content, tmp_path, workers=1, quiet=True).predictions, expected)


def test_chunks_and_file_order_change_nothing(content, expected, sweep, tmp_path):
    matrix, samples = with_gaps()
    matrix = matrix.sample(frac=1, random_state=0).iloc[:, ::-1]
    annotations = samples.loc[matrix.index]
    dataset = make_dataset(matrix.to_numpy(float), matrix.index, matrix.columns, dict(annotations))
    write_dataset(dataset, tmp_path / "d.zarr", chunks=(25, 7))
    datasets = {
        "study": content["datasets"]["study"] | {"matrix": tmp_path / "d.zarr", "samples": []}
    }
    assert_same_predictions(sweep(content | {"datasets": datasets}).predictions, expected)


def test_the_other_cells_change_nothing(content, expected, sweep):
    for model, parameters in content["models"].items():
        alone = sweep(content | {"models": {model: parameters}, "ablations": {}}, model).predictions
        assert_same_predictions(alone, expected.query("ablation == 'full' and model == @model"))
    ablations = dict(reversed(content["ablations"].items()))
    more = {
        "pipeline": ["impute", "zeros", "select"],
        "each": {"select.keep": [2, 0.9]},
        "models": "knn",
    }
    crowd = sweep(content | {"ablations": {"more": more} | ablations, "seeds": [7, 0]}).predictions
    assert_same_predictions(
        crowd[crowd["ablation"].isin(ablations) & (crowd["seed"] == 0)], expected
    )


def test_any_saved_results_may_be_lost(content, expected, sweep, tmp_path):
    sweep(content)
    files = sorted((tmp_path / "run/results").iterdir())
    for path in files[::3]:
        path.unlink()
    for path in files[1::6]:
        path.write_bytes(path.read_bytes()[:-40])
    for path in files[4::6]:
        damaged = bytearray(path.read_bytes())
        damaged[70] ^= 1
        path.write_bytes(damaged)
    again = sweep(content)
    assert again.fits
    assert_same_predictions(again.predictions, expected)
