"""An expression preset against the same study in scikit-learn and XGBoost, as whole processes.

Usage: python benchmarks/expression.py {xgb-bif,micro-ai} [BATCH]

BATCH is has_missing_genes, or none for the study without ComBat.
"""

import json
import sys
import tempfile
from pathlib import Path

import pandas as pd
from measure import measure, measure_study, real, write_folds, write_sweep

from omicsweep.jobs import open_run

LABEL = "cms"


def main(preset, batch="has_missing_genes"):
    dataset = real("tcga_coadread", LABEL, batch=None if batch == "none" else batch)
    source = Path(dataset["matrix"]).parent
    with tempfile.TemporaryDirectory() as folder:
        sweep, out, folds = (Path(folder) / name for name in ("sweep.yaml", "run", "folds.json"))
        write_sweep(sweep, preset=preset, datasets={"d": dataset}, seeds=0)
        ours = measure_study(sweep, out)
        run = open_run(out)
        write_folds(run, folds)
        script = Path(__file__).with_name("expression_peer.py")
        peer = measure(sys.executable, script, preset, source, LABEL, batch, folds)
        theirs = pd.DataFrame(json.loads(peer.stdout)).rename(columns={"accuracy": "peer"})
        table = run.summary[["ablation", "model", "accuracy"]].merge(theirs)
    print(f"peer: {peer}; {peer.seconds / ours.seconds:.1f}x")
    print(table.sort_values(["model", "ablation"]).round(3).to_string(index=False))
    print(table.groupby("model")[["accuracy", "peer"]].mean().round(3))


if __name__ == "__main__":
    main(*sys.argv[1:])
