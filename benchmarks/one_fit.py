"""One whole MICRO-AI fit, inner folds included, on a simulated 286 x 22,283 training set."""

import tempfile
import time
from pathlib import Path

import numpy as np

from omicsweep.engine.scheduling.cluster import local_client
from omicsweep.jobs import run
from omicsweep.storage.dataset import make_dataset, write_dataset

SAMPLES, PROBES = 358, 22_283  # a fifth is held out


def main():
    rng = np.random.default_rng(0)
    label = rng.random(SAMPLES) < 0.37
    values = rng.normal(rng.normal(7, 2, PROBES), rng.uniform(0.3, 1, PROBES), (SAMPLES, PROBES))
    values[:, :200] += 0.3 * label[:, None]
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder) / "data.zarr"
        write_dataset(make_dataset(values, range(SAMPLES), range(PROBES), {"label": label}), store)
        sweep = {
            "preset": "micro-ai",
            "datasets": {"simulated": {"matrix": store, "label": "label"}},
            "ablations": "full",
            "validation": {"scheme": "holdout", "inner_folds": 3},
            "seeds": 0,
        }
        for workers in (1, 2):
            with local_client(workers) as client:
                started = time.perf_counter()
                run(sweep, Path(folder) / str(workers), client, quiet=True, report=False)
                print(f"{workers} running worker(s): {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    main()
