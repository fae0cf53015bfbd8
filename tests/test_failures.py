"""Guarantee 4."""

import numpy as np
import pytest
from click.testing import CliRunner
from studies import EVERY_PART, omicsweep, simulate, small_sweep, write_study, write_sweep
from test_nothing_lost import WITH_USER_CLASSES

from omicsweep.engine.scheduling.cluster import local_client
from omicsweep.jobs import open_run, run
from omicsweep.jobs.cli import main


def troubled(tmp_path, **arguments):
    (tmp_path / "flag").touch()
    model = {"class": "user_classes.Troubled", "flag": str(tmp_path / "flag")} | arguments
    return {"logistic": {}, "knn": {"n_neighbors": [1, 3]}, "troubled": model}


def test_a_failed_fold_leaves_no_mean_and_is_retried(sweep, tmp_path):
    content = small_sweep(tmp_path, simulate(70), models=troubled(tmp_path, rows=46))
    finished = sweep(content)
    assert finished.failures == {"Troubled: RuntimeError: out of order": 1}
    assert finished.scores["status"].value_counts().to_dict() == {"ok": 8, "failed": 1}
    summary = finished.summary.set_index("model")
    assert summary["accuracy"].isna().to_dict() == {"logistic": 0, "knn": 0, "troubled": 1}
    assert summary.loc["troubled", "n_failed"] == 1
    assert "troubled" not in set(finished.per_class["model"])
    (tmp_path / "flag").unlink()
    retried = sweep(content)
    assert (retried.failures, retried.fits) == ({}, {"Troubled": 1})


def test_a_failing_step_fails_only_the_cells_after_it(sweep, tmp_path):
    empty = {"pipeline": [{"prevalence_filter": {"min": 1.0}}]}
    matrix, samples = simulate()
    matrix[:] = np.where((np.arange(72)[:, None] + np.arange(16)) % 3, matrix + 1, 0)
    content = small_sweep(tmp_path, (matrix, samples), **EVERY_PART)
    finished = sweep(content | {"ablations": {"full": {}, "empty": empty}})
    status = finished.scores.groupby("ablation")["status"].agg(set).to_dict()
    assert status == {"full": {"ok"}, "empty": {"failed"}}
    assert list(finished.failures) == [
        "prevalence_filter: ValueError: no feature is left. Loosen this step."
    ]


def test_a_run_in_which_everything_fails_still_writes_its_tables(sweep, tmp_path):
    finished = sweep(small_sweep(tmp_path, models={"troubled": troubled(tmp_path)["troubled"]}))
    assert (finished.failures.total(), len(finished.predictions)) == (3, 0)
    assert (tmp_path / "run/tables/summary.csv").exists()


def test_a_fit_that_kills_its_worker_fails_alone(tmp_path):
    content = small_sweep(tmp_path, simulate(70), models=troubled(tmp_path, how="die", rows=46))
    path = write_sweep(tmp_path / "s.yaml", content)
    done = omicsweep("run", path, "-o", tmp_path / "run", env=WITH_USER_CLASSES)
    assert done.returncode == 1
    assert "1 x Troubled: its worker died" in done.stdout
    assert open_run(tmp_path / "run").failures.total() == 1


def edit(table, row, column, value):
    table = table.astype(object)
    table.iloc[row, column] = value
    return table


MATRIX, SAMPLES = simulate()


@pytest.mark.parametrize(
    ("matrix", "samples", "options", "message"),
    [
        (MATRIX, SAMPLES.rename(index=str.upper).add_prefix("x", axis=0), [], "no sample ids in"),
        (MATRIX.rename(index={"s001": "s000"}), SAMPLES, [], "duplicate sample ids: 's000'"),
        (MATRIX, SAMPLES.rename(columns={"kind": "kinds"}), [], "Did you mean 'kinds'"),
        (MATRIX, SAMPLES.assign(kind="a"), [], "only one class"),
        (MATRIX, edit(SAMPLES, slice(3), 0, "rare"), [], "class 'rare' has 3 samples"),
        (MATRIX, SAMPLES, ["--group", "site"], "only 4 groups, too few for 5 folds"),
        (edit(MATRIX, 4, 2, "high"), SAMPLES, [], "line 6, column 'f02': 'high' is not a number"),
        (edit(MATRIX, 4, 2, -1), SAMPLES, [], "negative values, and its input has 1 (first: sa"),
        (edit(MATRIX, 4, 2, ""), SAMPLES, [], "missing values, and the matrix has 1 (first: sa"),
        (edit(MATRIX, 4, slice(None), 0), SAMPLES, [], "all-zero sample: 's004'"),
        (MATRIX, SAMPLES.assign(c=SAMPLES["kind"]), ["--cohort", "c"], "determines the label"),
        (MATRIX, SAMPLES, ["--memory-limit", "lots"], "memory limit 'lots'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_before_anything_is_written(
    tmp_path, matrix, samples, options, message
):
    files = write_study(tmp_path, matrix, samples)["datasets"]["study"]
    options = [*options, *(f"--{key}={value}" for key, value in files.items())]
    result = CliRunner().invoke(
        main, ["run", "--preset", "microaibiome", *options, "-o", str(tmp_path / "run")]
    )
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert not (tmp_path / "run").exists()


def test_a_fit_that_hangs_times_out_alone_even_within_a_path(tmp_path):
    models = troubled(tmp_path, how="hang", rows=46)
    models |= {
        n: {"type": "xgboost", "n_estimators": size} for n, size in (("few", 2), ("endless", 10**7))
    }
    ablations = {
        "full": {"models": ["logistic", "troubled"]},
        "path": {"models": ["few", "endless"]},
    }
    validation = [{"folds": 3}]
    content = small_sweep(
        tmp_path,
        simulate(70),
        models=models,
        ablations={"full": ablations["full"]},
        validation=validation,
    )
    with local_client(workers=2) as client:
        hung = run(content, tmp_path / "run", client, timeout=2, quiet=True, report=False)
        content |= {"ablations": {"path": ablations["path"]}, "validation": "holdout"}
        path = run(content, tmp_path / "path", client, timeout=2, quiet=True, report=False)
        client.wait_for_workers(2, timeout=30)
    assert hung.failures == {"Troubled: it ran for over the timeout of 2 s.": 1}
    assert path.scores.set_index("model")["status"].to_dict() == {"few": "ok", "endless": "failed"}
