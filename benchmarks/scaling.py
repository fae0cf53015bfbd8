"""How a sweep scales with workers and with cells.

Usage: python benchmarks/scaling.py workers | cells | estimate RUN...

`estimate` replays the measured task times of finished runs on clusters that are not here.
"""

import heapq
import sys
import tempfile
from pathlib import Path

import pandas as pd
from engine_only import execute
from measure import OMICSWEEP, SHARED, measure, write_sweep
from ruamel.yaml import YAML
from simulated import Size, simulate

from omicsweep.engine.scheduling.packing import pack
from omicsweep.jobs import open_run
from omicsweep.jobs.sweeps.preparation import prepare

CLUSTERS = 16, 128, 1024


def workers(folder):
    sweep = YAML(typ="safe").load(source := SHARED / "sweeps/tcma_speed.yaml")
    for key in ("matrix", "samples"):
        sweep["datasets"]["tcma"][key] = str(source.parent / sweep["datasets"]["tcma"][key])
    file = write_sweep(folder / "sweep.yaml", **sweep | {"seeds": list(range(5))})
    one, two = (
        measure(OMICSWEEP, "run", file, "-o", folder / str(n), "--workers", n, "--no-report")
        for n in (1, 2)
    )
    print(f"one worker: {one}\ntwo workers: {two}\n{one.seconds / two.seconds:.2f}x")


def trivial_sweep(folder, models, seeds):
    for name, table in zip(("matrix", "samples"), simulate(Size(60, 60, 2)), strict=True):
        table.to_csv(folder / f"{name}.csv")
    dataset = {"matrix": "matrix.csv", "samples": "samples.csv", "label": "kind"}
    knn = {f"k{k}": {"type": "knn", "n_neighbors": k} for k in range(1, models + 1)}
    return write_sweep(
        folder / "sweep.yaml", datasets={"d": dataset}, models=knn, seeds=list(range(seeds))
    )


def cells(folder):
    """100,000 cells, as many models on few splits and as one model on many."""
    for models in (20, 1):
        sweep = trivial_sweep(folder, models, 20_000 // models)
        print(f"{models} x {100_000 // models:,} splits, plan: {measure(OMICSWEEP, 'plan', sweep)}")
        print(f"  run: {measure(OMICSWEEP, 'run', sweep, '-o', folder / str(models))}", flush=True)


def makespan(seconds, n_workers, per_task):
    """Each task goes, when its inputs are ready, through one scheduler to the first free worker.

    One that passes a matrix on costs the scheduler a second task, which fetches what is saved.
    """
    readers, lacking = {task: [] for task in seconds}, {t: len(t.upstream) for t in seconds}
    for position, task in enumerate(seconds):
        for source in task.upstream:
            readers[source].append((position, task))
    ready = [(0.0, position, task) for position, task in enumerate(seconds) if not task.upstream]
    free, ends, scheduler = [0.0] * n_workers, {}, 0.0
    while ready:
        ready_at, _, task = heapq.heappop(ready)
        scheduler = max(scheduler, ready_at) + per_task * (1 + bool(task.passes_on))
        ends[task] = max(scheduler, free[0]) + seconds[task]
        heapq.heapreplace(free, ends[task])
        for position, reader in readers[task]:
            lacking[reader] -= 1
            if not lacking[reader]:
                heapq.heappush(ready, (max(map(ends.get, reader.upstream)), position, reader))
    return max(ends.values())


def estimate(folder, *runs):
    per_task = execute(trivial_sweep(folder, 1, 400), folder / "run").client_seconds_per_task
    print(f"Client and scheduler: {1000 * per_task:.1f} ms a task")
    rows = {}
    for run in map(open_run, runs):
        plan, measured = prepare(run.manifest["sweep"], run.path).plan, run.folder.results.seconds()
        seconds = {task: sum(measured[key] for key in task.keys) for task in pack(plan, ())}
        work, path = sum(seconds.values()), makespan(seconds, len(seconds), 0)
        row = {"tasks": len(seconds), "work": work, "critical path": path, "ratio": work / path}
        rows[run.path.name] = row | {n: work / makespan(seconds, n, per_task) for n in CLUSTERS}
    print(pd.DataFrame(rows).T.round(1).to_string())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        part = {"workers": workers, "cells": cells, "estimate": estimate}[sys.argv[1]]
        part(Path(scratch), *sys.argv[2:])
