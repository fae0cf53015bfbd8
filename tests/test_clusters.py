import asyncio
import json
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest
from clusters import WITH_DASK, TLSCluster
from ruamel.yaml import YAML
from studies import ROOT, assert_same_predictions, labelled, omicsweep, small_sweep, write_sweep

from omicsweep.engine.models import XGBoost
from omicsweep.engine.scheduling.batch_queue import BatchQueue
from omicsweep.jobs import fit, open_run, run
from omicsweep.storage import InputError, open_dataset
from omicsweep.storage.dataset import write_dataset
from omicsweep.storage.importing import load_dataset

CAN_HIDE = shutil.which("unshare") and not subprocess.run(["unshare", "-rm", "true"]).returncode


def hiding(folder):
    return ["unshare", "-rm", "sh", "-c", f'mount -t tmpfs none {folder} && exec "$@"', "sh"]


@pytest.mark.skipif(not CAN_HIDE, reason="needs mount namespaces")
def test_workers_without_our_disk_give_the_same_predictions_over_tls(sweep, tmp_path):
    content = small_sweep(
        private := tmp_path / "private", models={"svm": {"C": [1, 10]}}, seeds=[0, 1]
    )
    with TLSCluster(tmp_path) as cluster:
        for _ in range(2):
            cluster.start("worker", prefix=hiding(private))
        cluster.client.wait_for_workers(2, timeout=90)
        options = cluster.options | {"scheduler": cluster.file, "quiet": True}
        remote = run(content, private / "run", report=False, **options)

        def copies(dask_worker):
            files = Path(dask_worker.local_directory).glob("omicsweep-*/zarr.json")
            return [file.stat().st_mtime_ns for file in files]

        first = cluster.client.run(copies)
        assert fit(remote.path, private / "model", **options).about["n_samples"] == 72
        assert [1] in [[len(sent)] for sent in first.values()]
        assert all(
            cluster.client.run(copies)[worker] == sent for worker, sent in first.items() if sent
        )
        listening = [
            c
            for p in psutil.Process().children(True)
            if p.status() != "zombie"
            for c in p.net_connections()
        ]
        assert {c.laddr.ip for c in listening} == {"127.0.0.1"}
    assert_same_predictions(remote.predictions, sweep(content).predictions)


def test_a_stranger_and_a_worker_with_other_code_are_turned_away(tmp_path):
    content = small_sweep(tmp_path)
    for part in ("engine", "jobs", "storage"):
        shutil.copytree(ROOT / part, tmp_path / "other/omicsweep" / part)
    with (tmp_path / "other/omicsweep/engine/steps/clr.py").open("a") as source:
        source.write("# edited\n")
    subprocess.run([ROOT / "deploy/certificates.sh", tmp_path / "own"], check=True)
    with TLSCluster(tmp_path) as cluster:
        cluster.start("worker", PYTHONPATH=str(tmp_path / "other"))
        forged = {"tls_cert": tmp_path / "own/client.pem", "tls_key": tmp_path / "own/client.key"}
        for options in ({"scheduler": cluster.address}, cluster.options | forged):
            with pytest.raises(InputError, match=r"No Dask scheduler accepts.*--tls-cert"):
                run(content, tmp_path / "run", **options)
        cluster.client.wait_for_workers(1, timeout=90)
        with pytest.raises(InputError, match=r"The worker at tls://.* runs other code"):
            run(content, tmp_path / "run", **cluster.options)
    assert not (tmp_path / "run").exists()


def test_a_store_at_a_url_runs_like_a_local_one_and_misses_no_chunk(sweep, tmp_path):
    content, url = small_sweep(tmp_path), (tmp_path / "bucket/study.zarr").as_uri()
    expected = sweep(content, "local").predictions
    write_dataset(load_dataset(tmp_path / "matrix.csv", [tmp_path / "samples.csv"])[0], url)
    content["datasets"]["study"] |= {"matrix": url, "samples": []}
    assert_same_predictions(sweep(content).predictions, expected)
    assert not (tmp_path / "run/data").exists()
    (tmp_path / "bucket/study.zarr/matrix/c/0/0").unlink()
    with pytest.raises(InputError, match="chunk matrix/c/0/0 is missing"):
        open_dataset(url)


@pytest.mark.parametrize(
    "url", ["s3://key:se/cret@bucket/x.zarr", "https://host/x.zarr?token=secret"]
)
def test_credentials_in_an_address_are_refused_and_not_repeated(sweep, url):
    with pytest.raises(InputError, match="no credentials") as refusal:
        sweep({"datasets": {"d": {"matrix": url, "label": "kind"}}, "models": "svm"})
    assert "cret" not in str(refusal.value).replace("SECRET", "")


@pytest.mark.parametrize(
    ("kind", "directive"), [("slurm", "#SBATCH"), ("pbs", "#PBS"), ("sge", "#$"), ("lsf", "#BSUB")]
)
def test_job_scripts_start_single_threaded_workers_with_private_pages(kind, directive):
    queue = BatchQueue(YAML(typ="safe").load(ROOT / "deploy/slurm.yaml") | {"type": kind})
    script = queue.cluster_class.job_cls(
        "tls://scheduler:1", name="job", **queue.job_arguments()
    ).job_script()
    for expected in (directive, "--nthreads 1", "--nworkers 8", "--dashboard-address 127.0.0.1:0"):
        assert expected in script
    with pytest.raises(InputError, match="Did you mean 'walltime'"):
        BatchQueue(queue.settings | {"waltime": "1:00"})


def test_a_batch_queue_runs_the_sweep_over_tls_and_keeps_secrets(sweep, tmp_path):
    """Two shell scripts stand in for Slurm. benchmarks/on_slurm.py uses the real one."""
    scripts = {
        "sbatch": f'cd {tmp_path}; cp "$1" job.sh; setsid sh job.sh >/dev/null 2>&1 & echo job $!',
        "scancel": "kill -TERM -$1",
    }
    for name, text in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o755)
    settings = {
        "type": "slurm",
        "maximum_jobs": 1,
        "cores": 1,
        "memory": "2GB",
        "host": "127.0.0.1",
    }
    settings |= {
        "shared_temp_directory": str(tmp_path),
        "job_script_prologue": ["export KEY=hunter2"],
    }
    settings["worker_extra_args"] = ["--host", "127.0.0.1"]
    content = small_sweep(tmp_path)
    files = (
        write_sweep(tmp_path / "s.yaml", content),
        "--cluster",
        write_sweep(tmp_path / "c.yaml", settings),
    )
    environment = WITH_DASK | {"PATH": f"{tmp_path}:{WITH_DASK['PATH']}"}
    done = omicsweep("run", *files, "-o", tmp_path / "queued", "--no-report", env=environment)
    assert done.returncode == 0, done.stderr
    assert_same_predictions(open_run(tmp_path / "queued").predictions, sweep(content).predictions)
    assert "tls://127.0.0.1" in (tmp_path / "job.sh").read_text()
    assert not list(tmp_path.glob(".omicsweep-*"))
    (tmp_path / "sbatch").write_text("#!/bin/sh\necho 'invalid partition' >&2; exit 1\n")
    refused = omicsweep("run", *files, "-o", tmp_path / "refused", env=environment)
    assert (refused.returncode, "invalid partition" in refused.stderr) == (2, True)
    assert "hunter2" not in refused.stderr + json.dumps(open_run(tmp_path / "queued").manifest)


def test_a_forked_worker_can_receive_a_booster(client):
    """Its main thread unpickles it, and would hang if OpenMP had threads before the fork."""
    booster = XGBoost(2).train(labelled(), seed=0)
    sending = client._run(lambda received: received.num_boosted_rounds(), booster)
    assert set(client.sync(asyncio.wait_for, sending, 20).values()) == {2}
