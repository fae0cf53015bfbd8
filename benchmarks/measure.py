"""Time a whole process and watch its memory."""

import contextlib
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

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
        process = psutil.Popen([str(part) for part in command], stdout=output)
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
