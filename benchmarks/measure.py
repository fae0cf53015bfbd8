"""What the benchmarks share: timing a whole process, public data, and background processes."""

import contextlib
import json
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import psutil

OMICSWEEP = Path(sys.executable).with_name("omicsweep")
SHARED = Path(__file__).parents[2] / "shared"


@dataclass
class Measured:
    seconds: float
    client_mb: float
    worker_mb: float  # the largest child
    processes: int
    stdout: str
    busy: float  # percent, over all cores

    def __str__(self):
        return (
            f"{self.seconds:.1f} s, peak memory {self.client_mb:.0f} MB in the client "
            f"and {self.worker_mb:.0f} MB in a worker, cores {self.busy:.0f}% busy"
        )


@contextlib.contextmanager
def peak_memory(process):
    """Give the peak resident MB of a process and each child, sampled five times a second."""
    peaks, ended = {process.pid: 0}, threading.Event()

    def sample():
        while not ended.is_set():
            with contextlib.suppress(psutil.Error):
                for each in [process, *process.children(recursive=True)]:
                    peaks[each.pid] = max(peaks.get(each.pid, 0), each.memory_info().rss / 1e6)
            ended.wait(0.2)

    (sampler := threading.Thread(target=sample)).start()
    try:
        yield peaks
    finally:
        ended.set()
        sampler.join()


def measure(*command):
    started, pipes = time.perf_counter(), {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    psutil.cpu_percent()
    process = psutil.Popen([str(part) for part in command], text=True, **pipes)
    with peak_memory(process) as peaks:
        stdout, stderr = process.communicate()
        seconds, busy = time.perf_counter() - started, psutil.cpu_percent()
    if process.returncode:
        sys.exit(f"{stdout}{stderr[-2000:]}\n{command[:2]} exited with {process.returncode}")
    client = peaks.pop(process.pid)
    return Measured(seconds, client, max(peaks.values(), default=0), len(peaks), stdout, busy)


def measure_study(sweep, out):
    """The peers draw nothing, so the time to compare is the one without the report."""
    command = OMICSWEEP, "run", sweep, "--workers", 2, "-o"
    print(f"omicsweep, with its report: {measure(*command, out.with_name('reported'))}")
    print(f"omicsweep: {(measured := measure(*command, out, '--no-report'))}")
    stages = pd.read_csv(out / "tables/timings.csv").groupby("stage")["seconds_shared"].sum()
    print(f"Workers' seconds: {stages.sum():.1f}, {stages.nlargest(6).round(1).to_dict()}")
    return measured


def write_folds(run, path):
    """Give a peer the run's outer test sets."""
    path.write_text(run.predictions.groupby("fold")["sample"].unique().to_json(orient="values"))


def real(name, label, **keys):
    """A sweep's entry for one of the public datasets."""
    folder = SHARED / "data" / name
    files = {"matrix": str(folder / "matrix.tsv.gz"), "samples": str(folder / "samples.tsv")}
    return files | {"label": label} | keys


def write_sweep(path, **sweep):
    path.write_text(json.dumps(sweep))  # JSON is YAML
    return path


def predictions(run):
    return pd.read_parquet(run / "tables/predictions.parquet")


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        time.sleep(0.05)
    return found


@contextlib.contextmanager
def background(*command, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen(list(map(str, command)), **quiet | options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.terminate()


# A quick real study for the checks of clusters.
SMALL = {
    "datasets": {"tcma": real("tcma", "project")},
    "pipeline": ["zeros", "clr", "standardize", {"select": {"keep": 60, "step": 0.2}}],
    "models": {"svm": {"C": [1, 10]}, "xgboost": {"n_estimators": 20, "max_bin": 32}},
    "validation": {"folds": 4, "inner_folds": 3},
}
