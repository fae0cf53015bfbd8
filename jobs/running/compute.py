"""The workers behind a command. They start only if there is work for them."""

import logging
import os
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self, TypedDict

from distributed import Client
from distributed.utils import silence_logging_cmgr

from ...engine.planner import Plan
from ...engine.scheduling import cluster, forkserver
from ...engine.scheduling.batch_queue import BatchQueue
from ...engine.scheduling.executor import Execution
from ...engine.scheduling.packing import count_fits, pack
from ...engine.scheduling.tasks import Outcome
from ...storage.errors import InputError, within
from ...storage.run_folder import RunFolder
from ..sweeps.sweep_file import read_yaml
from .progress import Progress
from .tracking import Tracker

File = str | os.PathLike[str] | None


class Where(TypedDict, total=False):
    """The keywords that every computing function takes."""

    workers: int | None
    memory_limit: str | None
    scheduler: File
    tls_ca_file: File
    tls_cert: File
    tls_key: File
    cluster: File
    timeout: float | None
    quiet: bool


class Computed(NamedTuple):
    fits: Counter[str]
    failures: dict[str, str]
    values: dict[str, Any]  # of the goals that are not saved


@dataclass
class Compute:
    given: Client | None = None
    workers: int | None = None
    memory_limit: str | None = None
    scheduler: File = None
    tls_ca_file: File = None
    tls_cert: File = None
    tls_key: File = None
    cluster: File = None
    timeout: float | None = None
    quiet: bool = False

    def __enter__(self) -> Self:
        places = self.workers or self.memory_limit, self.given or self.scheduler, self.cluster
        if sum(map(bool, places)) > 1:
            raise InputError(
                "Choose one of --scheduler, --cluster and local --workers or --memory-limit."
            )
        if any(self._tls) and not self.scheduler:
            raise InputError("The --tls options are for --scheduler.")
        self.progress, self._opened, self._queue = Progress(self.quiet), ExitStack(), None
        if self.cluster:
            settings = read_yaml(Path(self.cluster), "cluster file")
            with within(str(self.cluster)):
                self._queue = BatchQueue(settings)
        elif not (self.given or self.scheduler):
            cluster.local_memory(self.workers, self.memory_limit)
            forkserver.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    @property
    def _tls(self) -> tuple[File, File, File]:
        return self.tls_ca_file, self.tls_cert, self.tls_key

    @property
    def worker_bytes(self) -> float:
        if self.given or self.scheduler:
            return cluster.remote_memory(self.client)
        if self._queue:
            return self._queue.worker_bytes
        return cluster.local_memory(self.workers, self.memory_limit)

    @cached_property
    def client(self) -> Client:
        if self._queue:
            return self._opened.enter_context(self._queue.client())
        if not (self.given or self.scheduler):
            return self._opened.enter_context(cluster.local_client(self.workers, self.worker_bytes))
        if not (client := self.given):
            # Dask would log tracebacks for a lost scheduler, which the run reports in one line.
            self._opened.enter_context(silence_logging_cmgr(logging.CRITICAL))
            client = self._opened.enter_context(
                cluster.remote_client(str(self.scheduler), *self._tls)
            )
        cluster.require_same_code(client)
        return client

    def finish(
        self,
        plan: Plan,
        folder: RunFolder,
        title: str,
        begin: Callable[[], None] = lambda: None,
        tracker: Tracker | None = None,
    ) -> Computed:
        """Compute the goals that `folder` lacks. `begin` runs once the workers are accepted."""
        if not (tasks := pack(plan, folder.results)):
            begin()
            self.progress.say("Every cell is already done.")
            return Computed(Counter(), {}, {})
        client = self.client
        begin()
        self.progress.say(f"Dashboard: {(link := cluster.dashboard_of(client))}")
        if not client.nthreads():
            self.progress.say("Waiting for workers.")
        if tracker:
            tracker.begin(len(tasks), link)
        with self.progress.bar(title, len(tasks)) as advance:

            def observe(outcome: Outcome | None) -> None:
                if outcome:
                    advance()
                if tracker:
                    tracker.observe(outcome)

            outcome = Execution(plan, folder.results, client, observe, self.timeout).run(tasks)
        return Computed(count_fits(tasks), outcome.failed, outcome.returned)
