"""Run a sweep from start to report."""

import os
from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Unpack

from distributed import Client

from ...storage.errors import InputError
from ..results.runs import Run
from ..sweeps.preparation import Job, prepare
from ..sweeps.sweep_file import SweepSource
from ..tables.timings import timing_rows
from .compute import Compute, Where
from .records import cell_index, manifest_of, sample_tables, what_changed
from .tracking import Tracker, tracked


def run(
    sweep: SweepSource,
    out: str | os.PathLike[str],
    client: Client | None = None,
    *,
    recompute: bool = False,
    report: bool = True,
    **where: Unpack[Where],
) -> Run:
    """Evaluate every cell of `sweep`, a file or a dict, that the folder `out` does not hold yet.

    Without a `client` or `scheduler` address, local workers start and stop with the run.
    `recompute` allows replacing a run made from other data or code. Notes and progress go to
    standard error unless `quiet`. Raises `InputError` on bad input, before anything is written.
    """
    with Compute(client, **where) as compute:
        job = prepare(sweep, Path(out), with_maps=report)
        job.require_memory(compute.worker_bytes)
        _check_replaceable(job, recompute)  # before the lock, which would create the folder
        compute.progress.say(*job.notes)
        folder = job.folder
        with folder.locked(), tracked(Tracker(job)) as tracker:
            with closing(compute):
                fits = _compute(job, compute, tracker, recompute)
            del job  # a large plan would double the memory that the tables need
            tracker.update(state="reporting", seconds_left=None, dashboard=None)
            finished = Run(folder, fits)
            finished.write_tables()
            if report:
                finished.write_report()
    return finished


def _compute(job: Job, compute: Compute, tracker: Tracker, recompute: bool) -> Counter[str]:
    title, begin = f"{len(job.plan.cells):,} cells", partial(_begin, job, recompute)
    fits, failures, _ = compute.finish(job.plan, job.folder, title, begin, tracker)
    job.folder.write("failures", failures)
    job.folder.write("timings", timing_rows(job.plan, job.folder.results.seconds()))
    return fits


def _begin(job: Job, recompute: bool) -> None:
    folder = job.folder
    stale = _check_replaceable(job, recompute)
    folder.write_manifest(manifest_of(job))
    folder.write("cells", cell_index(job))
    folder.write("failures", {})
    folder.write("timings", [])
    folder.write("samples", sample_tables(job))
    folder.report.unlink(missing_ok=True)  # it describes the sweep before this one
    if stale:
        folder.keep_only(job.plan.nodes, job.matrices)
    for store, dataset in job.matrices.items():
        folder.ensure_store(store, dataset)


def _check_replaceable(job: Job, recompute: bool) -> bool:
    """Give whether the folder holds a stale run, and refuse to replace one unasked."""
    old = job.folder.manifest()
    changed = what_changed(old, manifest_of(job)) if old else []
    if changed and not recompute:
        raise InputError(
            f"Since {job.folder.path} was run, this has changed: {'; '.join(changed)}. Add "
            "--recompute to replace that run, or choose another folder to keep it."
        )
    return bool(changed)
