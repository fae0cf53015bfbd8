"""Every command as a whole process, and its Python function on workers that are already running."""

import json
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil
from measure import OMICSWEEP, measure, peak_memory, write_sweep
from simulated import SIZES, simulate

from omicsweep import jobs
from omicsweep.engine.scheduling.cluster import local_client
from omicsweep.storage import open_dataset


def write_inputs(folder, size):
    matrix, samples = simulate(size)
    matrix.round(4).to_csv(folder / "matrix.csv")
    samples.to_csv(folder / "samples.csv")
    sets = (f"set{i}\t\t" + "\t".join(matrix.columns[i::10][:40]) for i in range(10))
    (folder / "sets.gmt").write_text("\n".join(sets))
    return write_sweep(
        folder / "sweep.yaml",
        datasets={"d": {"matrix": "data.zarr", "label": "kind"}},
        pipeline=[{"select": {"method": "anova", "keep": 100}}, "standardize"],
        models=["logistic"],
    )


def command_lines(folder, sweep):
    store, run, model = folder / "data.zarr", folder / "run", folder / "model"
    outcome = "--time", "months", "--event", "died", "--by", "plate"
    return [
        ["--help"],
        ["import", folder / "matrix.csv", "--samples", folder / "samples.csv", "-o", store],
        ["info", store],
        ["init", "--preset", "xgb-bif", "--matrix", store, "--label", "kind"],
        ["plan", sweep],
        ["run", sweep, "-o", run],
        ["status", run],
        ["report", run],
        ["audit", run, "--permutations", 19],
        ["explain", run],
        ["enrich", run, "--gene-sets", folder / "sets.gmt"],
        ["survival", store, *outcome, "--run", run, "-o", folder / "survival"],
        ["fit", run, "-o", model],
        ["predict", model, store, "-o", folder / "predictions.csv"],
        ["submit", sweep, "-o", folder / "detached", "--no-report"],
        ["cancel", folder / "detached"],
    ]


def python_calls(folder, sweep, client):
    store, run, model = folder / "data.zarr", folder / "api", folder / "api.model"
    outcome = {"time": "months", "event": "died", "by": "plate", "run": run}
    ensemble = json.loads(sweep.read_text()) | {"models": ["ensemble"]}
    ensemble = write_sweep(folder / "ensemble.yaml", **ensemble)
    return {
        "ensemble": partial(jobs.run, ensemble, folder / "ensemble", client, report=False),
        "open_dataset()": lambda quiet: open_dataset(store),
        "run()": partial(jobs.run, sweep, run, client),
        "open_run()": lambda quiet: jobs.open_run(run).tables,
        "audit()": partial(jobs.audit, run, client, permutations=19),
        "explain()": partial(jobs.explain, run, client),
        "enrich()": partial(jobs.enrich, run, folder / "sets.gmt", client),
        "survival()": partial(jobs.survival, store, folder / "api-survival", **outcome),
        "fit()": partial(jobs.fit, run, model, client),
        "predict()": lambda quiet: jobs.predict(
            jobs.load_model(model), store, folder / "api.csv", quiet=quiet
        ),
    }


def measure_commands():
    for name, size in SIZES.items():
        with tempfile.TemporaryDirectory() as path:
            sweep = write_inputs(folder := Path(path), size)
            for line in command_lines(folder, sweep):
                found = measure(OMICSWEEP, *line)
                row = {"what": f"omicsweep {line[0]}", "size": name, "seconds": found.seconds}
                yield row | {"peak_mb": max(found.client_mb, found.worker_mb)}
            with local_client(2) as client:
                for function, call in python_calls(folder, sweep, client).items():
                    with peak_memory(psutil.Process()) as peaks:
                        started = time.perf_counter()
                        call(quiet=True)
                        seconds = time.perf_counter() - started
                    row = {"what": function, "size": name, "seconds": seconds}
                    yield row | {"peak_mb": max(peaks.values())}
