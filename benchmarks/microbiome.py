"""omicsweep against scikit-learn and dask-ml on the microbiome workload, as whole processes.

Usage: python benchmarks/microbiome.py [SWEEP.yaml]
"""

import json
import sys
import tempfile
from pathlib import Path

import pandas as pd
from measure import OMICSWEEP, SHARED, measure, write_folds

from omicsweep.jobs import open_run


def main(sweep=SHARED / "sweeps/tcma_speed.yaml"):
    with tempfile.TemporaryDirectory() as folder:
        out, folds = Path(folder) / "run", Path(folder) / "folds.json"
        timed = {"omicsweep": measure(OMICSWEEP, "run", sweep, "-o", out, "--workers", 2)}
        run = open_run(out)
        accuracy = {"omicsweep": run.scores.groupby("model")["accuracy"].mean()}
        write_folds(run, folds)
        for library in ("scikit-learn", "dask-ml"):
            peer = Path(__file__).with_name("microbiome_peer.py")
            timed[library] = measure(sys.executable, peer, library, sweep, folds)
            accuracy[library] = json.loads(timed[library].stdout)
    for name, measured in timed.items():
        print(f"{name}: {measured}; {measured.seconds / timed['omicsweep'].seconds:.1f}x")
    print(pd.DataFrame(accuracy).round(3))


if __name__ == "__main__":
    main(*sys.argv[1:])
