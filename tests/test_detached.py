"""submit, status and cancel, and the dashboard of a running sweep."""

import json

import psutil
import pytest
from browser import CHROMIUM, opened
from studies import assert_same_predictions, omicsweep, simulate, small_sweep, write_sweep
from test_nothing_lost import WITH_USER_CLASSES, wait_until

from omicsweep.jobs import open_run, status

STAGES = """() => Bokeh.documents.flatMap(document => [...document._all_models.values()])
    .flatMap(model => [...(model.data?.name ?? [])])"""


@pytest.mark.parametrize("ending", ["cancelled", "dead"])
def test_a_submitted_run_is_watched_stopped_and_resumed(sweep, tmp_path, ending):
    (flag := tmp_path / "flag").touch()
    hangs = {"class": "user_classes.Troubled", "flag": str(flag), "how": "hang", "rows": 46}
    pipeline = ["log", "quantile", {"select": {"n_estimators": 5}}]
    content = small_sweep(
        tmp_path, simulate(70), pipeline=pipeline, models={"svm": {}, "hangs": hangs}
    )
    out = tmp_path / "run"
    command = "submit", write_sweep(tmp_path / "s.yaml", content), "-o", out, "--no-report"
    assert omicsweep(*command, env=WITH_USER_CLASSES).returncode == 0
    wait_until(lambda: status(out)["done"] and (tmp_path / "flag.reached").exists())
    state = json.loads(omicsweep("status", out, "--json").stdout)
    job = psutil.Process(state["pid"])
    processes = [job, *job.children(recursive=True)]
    try:
        assert (state["state"], state["cells"], state["failed"]) == ("running", 6, 0)
        assert state["seconds_left"] is not None
        assert {c.laddr.ip for p in processes for c in p.net_connections()} == {"127.0.0.1"}
        assert "Another omicsweep" in omicsweep(*command).stderr
        if ending == "cancelled":
            if CHROMIUM:
                with opened(state["dashboard"]) as (page, _, _):
                    wait_until(
                        lambda: {"quantile", "rfe_forest", "Troubled"} <= set(page.evaluate(STAGES))
                    )
            assert omicsweep("cancel", out).stdout.startswith("cancelled")
    finally:
        if job.is_running():
            job.kill()
    wait_until(lambda: all(not p.is_running() or p.status() == "zombie" for p in processes))
    assert status(out)["state"] == ending
    flag.unlink()
    assert omicsweep(*command, env=WITH_USER_CLASSES).returncode == 0
    watched = omicsweep("status", out, "--watch")
    assert (watched.returncode, watched.stdout.splitlines()[-1]) == (
        0,
        "done: 6 of 6 cells done, 0 failed.",
    )
    assert_same_predictions(open_run(out).predictions, sweep(content, "fresh").predictions)


def test_submit_refuses_bad_input_and_leaves_nothing(tmp_path):
    done = omicsweep("submit", "--preset", "micro-ai", "-o", tmp_path / "run")
    assert (done.returncode, done.stderr) == (2, "Error: Missing option '--matrix'.\n")
    assert not (tmp_path / "run").exists()
    assert "There is no run" in omicsweep("status", tmp_path).stderr
