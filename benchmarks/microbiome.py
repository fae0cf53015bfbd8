"""omicsweep against scikit-learn and dask-ml on the microbiome workload, as whole processes.

Usage: python benchmarks/microbiome.py [scikit-learn | dask-ml]
"""

import json
import sys
import tempfile
from pathlib import Path

import pandas as pd
from engine_only import execute
from measure import SHARED, measure, measure_study, write_folds

from omicsweep.jobs import open_run


def main(*libraries):
    sweep = SHARED / "sweeps/tcma_speed.yaml"
    with tempfile.TemporaryDirectory() as folder:
        out, folds = Path(folder) / "run", Path(folder) / "folds.json"
        ours = measure_study(sweep, out)
        run = open_run(out)
        accuracy = {"omicsweep": run.scores.groupby("model")["accuracy"].mean()}
        write_folds(run, folds)
        # Equal nodes stay shared, as in the peers' caches.
        unshared = execute(sweep, Path(folder) / "unshared", paths=False).worker_seconds
        print(f"Workers' seconds without paths: {unshared:.1f}")
        for library in libraries or ("scikit-learn", "dask-ml"):
            peer = Path(__file__).with_name("microbiome_peer.py")
            theirs = measure(sys.executable, peer, library, sweep, folds)
            print(f"{library}: {theirs}; {theirs.seconds / ours.seconds:.1f}x")
            accuracy[library] = json.loads(theirs.stdout)
    print(pd.DataFrame(accuracy).round(3))


if __name__ == "__main__":
    main(*sys.argv[1:])
