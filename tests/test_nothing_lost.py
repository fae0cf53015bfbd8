"""Guarantee 3."""

import json
import os
import resource
import signal
import subprocess
import time

import psutil
import pytest
from studies import (
    OMICSWEEP,
    ROOT,
    assert_same_predictions,
    every_part,
    omicsweep,
    simulate,
    small_sweep,
    write_sweep,
)

from omicsweep.engine.scheduling.interrupts import deferred_interrupts
from omicsweep.jobs import open_run
from omicsweep.storage import InputError

WITH_USER_CLASSES = os.environ | {"PYTHONPATH": str(ROOT / "tests")}


def wait_until(condition):
    deadline = time.monotonic() + 45
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_finished_sweep_fits_nothing_and_an_edit_only_what_is_new(sweep, tmp_path):
    content = every_part(tmp_path)
    first = sweep(content)
    again = sweep(content)
    assert first.fits["svm"] and not again.fits
    assert_same_predictions(again.predictions, first.predictions)

    content["models"] = content["models"] | {"more": {"type": "knn", "n_neighbors": [2, 4]}}
    content["ablations"] = {k: v | {"models": ["more"]} for k, v in content["ablations"].items()}
    # Two states are not saved: a user's transformer, and the donors of KNN imputation.
    assert sweep(content).fits.keys() == {"knn", "SelectKBest", "impute"}


def test_a_longer_grid_or_another_keep_reuses_the_rest(sweep, tmp_path):
    models = {"xgboost": {"n_estimators": 3, "max_depth": [1, 2]}}
    content = small_sweep(tmp_path, pipeline=["zeros", "select"], models=models)
    assert sweep(content).fits == {"zeros": 9, "rfe_forest": 9, "xgboost": 15}
    models["xgboost"]["max_depth"].append(3)
    assert sweep(content).fits == {"xgboost": 9}
    content["ablations"] = {"keep": {"each": {"select.keep": [0.6, 0.2, 0.3]}}}
    assert sweep(content).fits == {"rfe_forest": 9, "xgboost": 2 * 21}


@pytest.mark.parametrize("change", ["matrix", "column kind", "omicsweep"])
def test_a_change_needs_recompute_and_the_old_run_still_opens(sweep, tmp_path, change):
    matrix, samples = simulate()
    old = sweep(small_sweep(tmp_path, (matrix, samples))).predictions
    if change == "matrix":
        matrix.iloc[0, 0] += 5
    elif change == "column kind":
        samples.iloc[0, 0] = "b"
    else:
        path = tmp_path / "run/manifest.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"code_version": "older"}))
    content = small_sweep(tmp_path, (matrix, samples))
    with pytest.raises(InputError, match=f"{change}.*--recompute"):
        sweep(content)
    assert_same_predictions(open_run(tmp_path / "run").predictions, old)
    replaced = sweep(content, recompute=True).predictions
    assert_same_predictions(replaced, sweep(content, "fresh").predictions)
    assert len(list((tmp_path / "run/data").iterdir())) == 1


def test_an_edited_user_module_is_never_served_from_old_results(tmp_path):
    source = "from sklearn.naive_bayes import {}NB as Base\nclass Mine(Base): pass\n"
    content = small_sweep(tmp_path, models={"mine": {"class": "beside.Mine"}})
    command = "run", write_sweep(tmp_path / "sweep.yaml", content), "-o", tmp_path / "run"
    (tmp_path / "beside.py").write_text(source.format("Gaussian"))
    assert omicsweep(*command).returncode == 0
    old = open_run(tmp_path / "run").predictions
    (tmp_path / "beside.py").write_text(source.format("Bernoulli"))
    assert "the code of beside.Mine" in omicsweep(*command).stderr
    assert omicsweep(*command, "--recompute").returncode == 0
    assert not open_run(tmp_path / "run").predictions.equals(old)


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill -9"])
def test_an_interrupted_run_resumes_and_leaves_no_process(sweep, tmp_path, blow):
    flag = tmp_path / "flag"
    flag.touch()
    hangs = {"class": "user_classes.Troubled", "flag": str(flag), "how": "hang"}
    content = small_sweep(tmp_path, models={"svm": {"C": [1, 2]}, "hangs": hangs})
    command = [*OMICSWEEP, "run", write_sweep(tmp_path / "s.yaml", content), "-o", tmp_path / "run"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=WITH_USER_CLASSES, start_new_session=True
    ) as process:
        wait_until(lambda: (tmp_path / "flag.reached").exists())
        wait_until(lambda: any(tmp_path.glob("run/results/*.zip")))
        children = psutil.Process(process.pid).children(recursive=True)
        if blow == signal.SIGINT:
            os.killpg(process.pid, blow)
        else:
            process.kill()
        said = process.stderr.read()
    assert "Traceback" not in said
    assert process.returncode == (130 if blow == signal.SIGINT else -9)
    wait_until(lambda: all(not c.is_running() or c.status() == "zombie" for c in children))
    assert "pending" in set(open_run(tmp_path / "run").scores["status"])
    flag.unlink()
    resumed, fresh = sweep(content), sweep(content, "fresh")
    assert 0 < resumed.fits.total() < fresh.fits.total()
    assert_same_predictions(resumed.predictions, fresh.predictions)


def test_a_failed_write_stops_the_run_cleanly(sweep, tmp_path):
    """A limit on file size stands in for a full disk."""
    content = small_sweep(tmp_path, models={"knn": {"n_neighbors": [*range(1, 20)]}})
    fresh = sweep(content, "fresh")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (12_000, 12_000))

    path = write_sweep(tmp_path / "s.yaml", content)
    stopped = omicsweep("run", path, "-o", tmp_path / "run", preexec_fn=limit)
    assert (stopped.returncode, "Traceback" in stopped.stderr) == (1, False)
    assert "File too large" in stopped.stderr
    assert_same_predictions(sweep(content).predictions, fresh.predictions)


def test_ctrl_c_inside_a_destructor_is_not_lost():
    class Released:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt), deferred_interrupts():
        Released()
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
