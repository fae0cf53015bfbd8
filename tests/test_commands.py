import pytest
from click.testing import CliRunner
from studies import omicsweep, simulate, small_sweep, write_study, write_sweep

from omicsweep.jobs import open_run
from omicsweep.jobs.cli import main


def invoke(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def test_demo_finds_its_planted_markers(tmp_path):
    done = omicsweep("demo", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "SIMULATED" in done.stdout
    assert "6 of the 6 planted markers" in done.stdout
    assert "Dashboard: http://127.0.0.1:" in done.stderr
    assert open_run(tmp_path / "omicsweep-demo").summary["accuracy"][0] > 0.75


def test_import_info_init_and_plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_study(tmp_path, *simulate())
    imported = invoke("import", "matrix.csv", "--samples", "samples.csv", "-o", "d.zarr")
    assert "72 samples matched by 'id'" in imported.stdout
    described = invoke("info", "d.zarr").stdout
    assert "72 samples x 16 features" in described
    assert "kind: a 24, b 24, c 24" in described
    options = "--preset microaibiome --matrix d.zarr --label kind --where kind=a --where kind=b"
    (tmp_path / "sweep.yaml").write_text(invoke("init", *options.split()).stdout)
    planned = invoke("plan", "sweep.yaml")
    assert "510 cells, 0 already done" in planned.stdout
    assert "48 samples x 16 features" in planned.stderr


def test_plan_counts_sharing_and_what_is_done(sweep, tmp_path):
    content = small_sweep(tmp_path, models={"knn": {"n_neighbors": [1, 3, 5]}})
    sweep(content)
    content["models"]["svm"] = {}
    planned = invoke("plan", write_sweep(tmp_path / "s.yaml", content), "-o", tmp_path / "run")
    # Unshared: 3 folds x (3 x 2 + 1 + 1) pipelines of 3 parts. Shared: 9 splits x 3, and 3 SVMs.
    assert planned.stdout.splitlines()[:3] == [
        "6 cells, 3 already done",
        "72 fits before sharing, 30 after",
        "3 fits to do",
    ]


def test_run_on_someones_scheduler(client, tmp_path):
    path = write_sweep(tmp_path / "s.yaml", small_sweep(tmp_path))
    result = invoke("run", path, "-o", tmp_path / "run", "--scheduler", client.scheduler.address)
    assert result.exit_code == 0
    assert client.dashboard_link in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run -o out", "either a sweep file"),
        ("run s.yaml --label x -o out", "either a sweep file"),
        ("run absent.yaml -o out", "absent.yaml cannot be read"),
        ("run --preset microaibiome --matrix m.csv -o out", "--label"),
        ("run --preset microaibiome --matrix m.csv --label x -o out", "m.csv cannot be read"),
        ("init --preset microaibiome --matrix m --label x --where y", "COLUMN=VALUE"),
        ("import absent.csv -o out", "absent.csv cannot be read"),
        ("info .", "not a readable omicsweep store"),
    ],
)
def test_misuse_exits_with_2(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = invoke(*arguments.split())
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert message in result.stderr
