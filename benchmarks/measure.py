"""What the benchmarks share: timing a whole process, public data, and background processes."""

import contextlib
import json
import subprocess
import sys
import tempfile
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

    def __str__(self):
        return (
            f"{self.seconds:.1f} s, peak memory {self.client_mb:.0f} MB in the client "
            f"and {self.worker_mb:.0f} MB in a worker"
        )


def measure(*command):
    """Run a command. Peak resident memory is sampled five times a second."""
    peaks = {}
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = psutil.Popen(
            [str(part) for part in command], stdout=output, stderr=subprocess.DEVNULL
        )
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                for member in [process, *process.children(recursive=True)]:
                    peaks[member.pid] = max(
                        peaks.get(member.pid, 0), member.memory_info().rss / 1e6
                    )
            with contextlib.suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
                process.wait(0.2)
        seconds = time.perf_counter() - started
        output.seek(0)
        stdout = output.read()
    if process.returncode:
        sys.exit(f"{stdout}\n{command[0]} exited with {process.returncode}")
    client = peaks.pop(process.pid)
    return Measured(seconds, client, max(peaks.values(), default=0), len(peaks), stdout)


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
