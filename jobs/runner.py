"""Run a sweep from start to tables."""

import os
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from dask.system import CPU_COUNT
from dask.utils import parse_bytes
from distributed import Client

from ..engine import forkserver
from ..engine.cluster import local_client, remote_client, require_same_code
from ..engine.executor import execute
from ..engine.tasks import count_fits, pack
from ..storage.errors import InputError
from .preparation import Job, prepare
from .progress import Progress
from .records import cell_index, manifest_of, what_changed
from .runs import Run
from .sweep_file import SweepSource

MIN_MEMORY = "500MB"  # a worker's libraries take most of this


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
    _check_resources(client or scheduler, workers, memory_limit)
    if not (client or scheduler):
        forkserver.start()

    def connect(n_tasks: int) -> AbstractContextManager[Client]:
        if client or scheduler:
            return nullcontext(client) if client else remote_client(str(scheduler))
        return local_client(workers or min(CPU_COUNT, n_tasks), memory_limit or "auto")

    job, progress = prepare(sweep, Path(out)), Progress(quiet)
    _check_replaceable(job, recompute)  # before the lock, which would create the folder
    progress.say(*job.notes)
    with job.folder.locked():
        fits = _compute(job, connect, recompute, progress)
        finished = Run(job.folder, fits)
        finished.write_tables()
    return finished


def _compute(
    job: Job,
    connect: Callable[[int], AbstractContextManager[Client]],
    recompute: bool,
    progress: Progress,
) -> Counter[str]:
    tasks = pack(job.plan, job.folder.results)
    failures: dict[str, str] = {}
    if not tasks:
        _begin(job, recompute)
        progress.say("Every cell is already done.")
    else:
        with connect(len(tasks)) as client:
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
    stores = {loaded.study.store: loaded.dataset for loaded in job.studies.values()}
    if stale:
        folder.keep_only(job.plan.nodes, stores)
    for store, dataset in stores.items():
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


def _check_resources(cluster: object, workers: int | None, memory_limit: str | None) -> None:
    if cluster and (workers or memory_limit):
        raise InputError("--workers and --memory-limit are for local workers, not a scheduler's.")
    try:
        too_small = memory_limit is not None and parse_bytes(memory_limit) < parse_bytes(MIN_MEMORY)
    except ValueError:
        too_small = True
    if too_small:
        raise InputError(
            f"The memory limit {memory_limit!r} should be a size of {MIN_MEMORY} or more."
        )
