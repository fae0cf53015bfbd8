"""`omicsweep import` against `pandas.read_csv` alone, on one large text file in each orientation.

Usage: python benchmarks/importing.py FOLDER [SAMPLES FEATURES]
"""

import shutil
import sys
from pathlib import Path

import numpy as np
from measure import OMICSWEEP, measure

PANDAS = "import pandas, sys; pandas.read_csv(sys.argv[1], sep='\\t', index_col=0)"


def write(path, corner, rows, columns):
    """Log-normal values with four decimals. Each line is a random stretch of one long series."""
    rng = np.random.default_rng(0)
    series = [f"{value:.4f}" for value in rng.lognormal(4, 2, 2_000_000)]
    text, starts = "\t".join(series), np.cumsum([0, *(len(value) + 1 for value in series)])
    with path.open("w") as file:
        print(corner, *columns, sep="\t", file=file)
        for name, first in zip(rows, rng.integers(10**6, size=len(rows)), strict=True):
            print(name, text[starts[first] : starts[first + len(columns)] - 1], sep="\t", file=file)


def main(folder, n_samples=4000, n_features=60_000):
    path, store = Path(folder) / "matrix.tsv", Path(folder) / "matrix.zarr"
    path.parent.mkdir(parents=True, exist_ok=True)
    samples = [f"s{i}" for i in range(int(n_samples))]
    genes = [f"g{i}" for i in range(int(n_features))]
    for corner, rows, columns in (("gene", genes, samples), ("sample", samples, genes)):
        write(path, corner, rows, columns)
        ours = measure(OMICSWEEP, "import", path, "-o", store)
        shutil.rmtree(store)
        theirs = measure(sys.executable, "-c", PANDAS, path)
        print(f"A {corner} in each row, {path.stat().st_size / 1e9:.2f} GB")
        for name, measured in (("omicsweep", ours), ("pandas", theirs)):
            print(f"  {name}: {measured.seconds:.1f} s, {measured.client_mb:.0f} MB")
        print(f"  {theirs.seconds / ours.seconds:.1f}x", flush=True)
    path.unlink()


if __name__ == "__main__":
    main(*sys.argv[1:])
