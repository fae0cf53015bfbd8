"""Run a sweep from start to tables."""

import os
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import partial
from pathlib import Path

from distributed import Client

from ..engine import forkserver
from ..engine.cluster import (
    local_client,
    local_memory,
    remote_client,
    remote_memory,
    require_same_code,
)
from ..engine.executor import execute
from ..engine.tasks import count_fits, pack
from ..storage.errors import InputError
from .preparation import Job, prepare
from .progress import Progress
from .records import cell_index, manifest_of, what_changed
from .runs import Run
from .sweep_file import SweepSource


def run(
    sweep: SweepSource,
    out: str | os.PathLike[str],
    client: Client | None = None,
    *,
    workers: int | None = None,
    memory_limit: str | None = None,
    scheduler: str | None = None,
    recompute: bool = False,
    quiet: bool = False,
) -> Run:
    """Evaluate every cell of `sweep`, a file or a dict, that the folder `out` does not hold yet.

    Without a `client` or `scheduler` address, local workers start and stop with the run.
    `recompute` allows replacing a run made from other data or code. Notes and progress go to
    standard error unless `quiet`. Raises `InputError` on bad input, before anything is written.
    """
    if (client or scheduler) and (workers or memory_limit):
        raise InputError("--workers and --memory-limit are for local workers, not a scheduler's.")
    with ExitStack() as connection:
        if scheduler and not client:
            client = connection.enter_context(remote_client(scheduler))
        if not client:
            forkserver.start()
        worker_bytes = remote_memory(client) if client else local_memory(workers, memory_limit)
        job, progress = prepare(sweep, Path(out)), Progress(quiet)
        job.require_memory(worker_bytes)
        _check_replaceable(job, recompute)  # before the lock, which would create the folder
        progress.say(*job.notes)
        connect = (
            partial(nullcontext, client) if client else partial(local_client, workers, worker_bytes)
        )
        with job.folder.locked():
            fits = _compute(job, connect, recompute, progress)
            finished = Run(job.folder, fits)
            finished.write_tables()
    return finished


def _compute(
    job: Job,
    connect: Callable[[], AbstractContextManager[Client]],
    recompute: bool,
    progress: Progress,
) -> Counter[str]:
    tasks = pack(job.plan, job.folder.results)
    failures: dict[str, str] = {}
    if not tasks:
        _begin(job, recompute)
        progress.say("Every cell is already done.")
    else:
        with connect() as client:
            require_same_code(client)
            _begin(job, recompute)
            progress.say(f"Dashboard: {client.dashboard_link}")
            with progress.bar(f"{len(job.plan.cells):,} cells", len(tasks)) as advance:
                failures = execute(job.plan, tasks, job.folder.results, client, advance)
    job.folder.write("failures", failures)
    return count_fits(tasks)


def _begin(job: Job, recompute: bool) -> None:
    folder = job.folder
    stale = _check_replaceable(job, recompute)
    folder.write_manifest(manifest_of(job))
    folder.write("cells", cell_index(job))
    folder.write("failures", {})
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
