"""A simulated 10,000 x 60,000 float32 store (2.4 GB) on two workers of 1 GB each.

Usage: python benchmarks/larger_than_memory.py FOLDER [SAMPLES FEATURES]
"""

import json
import subprocess
import sys
from pathlib import Path

import dask.array as da
import numpy as np
from measure import OMICSWEEP, measure

from omicsweep.jobs import open_run
from omicsweep.storage.blocks import block_length
from omicsweep.storage.dataset import make_dataset, write_dataset

MARKERS, BATCHES = 100, 3


def simulate(path, n_samples, n_features):
    """Linear intensities with a shift for each batch, and markers 0.3 sd higher in cases."""
    rng = np.random.default_rng(0)
    level = rng.normal(7, 1.5, n_features) + rng.normal(0, 0.5, (BATCHES, n_features))
    label, batch = rng.integers(2, size=n_samples), rng.integers(BATCHES, size=n_samples)

    def block(rows):
        logs = level[batch[rows]] + np.random.default_rng(rows[0]).normal(
            size=(len(rows), n_features)
        )
        logs[:, :MARKERS] += 0.3 * label[rows, None]
        return np.exp2(logs).astype("f4")

    rows = da.arange(n_samples, chunks=block_length(n_features))
    matrix = rows.map_blocks(
        block, new_axis=1, chunks=(*rows.chunks, (n_features,)), meta=np.empty((0, 0), "f4")
    )
    genes = [f"marker_{i}" if i < MARKERS else f"gene_{i}" for i in range(n_features)]
    annotations = {"label": label, "batch": batch}
    write_dataset(
        make_dataset(matrix, [f"s{i}" for i in range(n_samples)], genes, annotations), path
    )


def main(folder, n_samples=10_000, n_features=60_000):
    folder = Path(folder)
    if not (folder / "large.zarr").exists():
        simulate(folder / "large.zarr", int(n_samples), int(n_features))
    select = {"select": {"method": "anova", "keep": 500}}
    sweep = {
        "datasets": {"large": {"matrix": "large.zarr", "label": "label", "batch": "batch"}},
        "pipeline": ["log", "quantile", "combat", "standardize", select],
        "models": ["logistic"],
    }
    command = [OMICSWEEP, "run", folder / "sweep.yaml", "--workers=2", "--memory-limit=1GB", "-o"]
    (folder / "sweep.yaml").write_text(json.dumps(sweep))
    measured = measure(*command, folder / "run")
    print(f"{measured.stdout}\n{measured}")
    # Two workers, the fork server and multiprocessing's resource tracker.
    print(f"Workers restarted: {measured.processes - 4}")
    chosen = open_run(folder / "run").features.query("ablation == 'full' and frequency == 1")
    print(f"Markers always chosen: {chosen['feature'].str.startswith('marker').sum()} of {MARKERS}")
    (folder / "sweep.yaml").write_text(json.dumps(sweep | {"pipeline": ["log", "mad_filter"]}))
    print(
        f"With mad_filter: exit status {subprocess.run([*command, folder / 'refused']).returncode}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
