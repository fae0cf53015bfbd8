"""The full presets, and then the report, `explain` and a saved model.

Usage: python benchmarks/after_the_run.py OUT [presets | report | explain | predict]...
"""

import sys
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
from measure import OMICSWEEP, measure, real, write_sweep

from omicsweep import jobs
from omicsweep.engine.models import MODELS
from omicsweep.storage.dataset import make_dataset, write_dataset

TCMA = {"tcma": real("tcma", "project")}
COLORECTAL = {"colorectal": real("tcga_coadread", "cms", batch="has_missing_genes")}


def run(out, name, **sweep):
    file = write_sweep(out / f"{name}.yaml", **sweep)
    print(f"{name}: {measure(OMICSWEEP, 'run', file, '-o', out / name)}", flush=True)
    return out / name


def presets(out):
    for name in ("microaibiome", "xgb-bif", "micro-ai"):
        datasets = TCMA if name == "microaibiome" else COLORECTAL
        time_report(run(out, name, preset=name, datasets=datasets))


def time_report(folder):
    seconds = measure(OMICSWEEP, "report", folder).seconds
    size = (folder / "report.html").stat().st_size / 1e6
    print(f"  tables and report: {seconds:.1f} s, {size:.1f} MB", flush=True)


def report(out):
    sweep = {
        "pipeline": ["zeros", "clr", {"select": {"method": "anova"}}],
        "models": {f"k{k}": {"type": "knn", "n_neighbors": k} for k in range(1, 21)},
        "ablations": {"keep": {"each": {"select.keep": list(range(4, 104, 4))}}},
    }
    time_report(run(out, "500-configurations", datasets=TCMA, **sweep))


def explain(out):
    sweep = {"preset": "microaibiome", "ablations": "full", "zero_schemes": "half_min"}
    folder = run(out, "every-model", datasets=TCMA, **sweep, models=list(MODELS))
    for model in MODELS:
        print(f"  explain {model}: {measure(OMICSWEEP, 'explain', folder, '--model', model)}")


def predict(out):
    rng = np.random.default_rng(0)
    label = rng.random(486) < 0.37
    values = rng.normal(rng.normal(7, 2, 22_283), 0.6, (486, 22_283))
    values[:, :200] += 0.3 * label[:, None]
    dataset = make_dataset(values[:286], range(286), range(22_283), {"label": label[:286]})
    write_dataset(dataset, out / "probes.zarr")
    sweep = {"preset": "micro-ai", "ablations": "full", "seeds": 0}
    probes = {"probes": {"matrix": "probes.zarr", "label": "label"}}
    model = jobs.fit(run(out, "probes", datasets=probes, **sweep), out / "probes.model", quiet=True)
    seconds = np.median(timeit.repeat(lambda: model.predict_proba(values[286:]), number=1))
    print(f"  {1000 * seconds / 200:.2f} ms a sample, in a batch of 200")

    brca, metabric = real("tcga_brca_metabric_genes", "pam50"), real("metabric", "pam50")
    folder = run(out, "brca", preset="xgb-bif", datasets={"brca": brca}, ablations="full")
    truth = pd.read_csv(metabric["samples"], sep="\t", index_col=0)["pam50"]
    for name in jobs.open_run(folder).summary["model"]:
        model, table = out / f"{name}.model", out / f"{name}.csv"
        measure(OMICSWEEP, "fit", folder, "--model", name, "-o", model)
        measure(OMICSWEEP, "predict", model, metabric["matrix"], "--align", "-o", table)
        predicted = pd.read_csv(table, index_col=0)["predicted"]
        known = truth[truth.isin(jobs.load_model(model).classes_)]
        print(f"  {name} on METABRIC: {(predicted[known.index] == known).mean():.3f}")


if __name__ == "__main__":
    (folder := Path(sys.argv[1])).mkdir(exist_ok=True)
    for part in (presets, report, explain, predict):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(folder)
