"""The workers behind a command. They start only if there is work for them."""

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self, TypedDict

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
from ..engine.planner import Plan
from ..engine.tasks import count_fits, pack
from ..storage.errors import InputError
from ..storage.run_folder import RunFolder
from .progress import Progress


class Where(TypedDict, total=False):
    """The keywords that every computing function takes."""

    workers: int | None
    memory_limit: str | None
    scheduler: str | None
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
    scheduler: str | None = None
    quiet: bool = False

    def __enter__(self) -> Self:
        if not self.is_local and (self.workers or self.memory_limit):
            raise InputError(
                "--workers and --memory-limit are for local workers, not a scheduler's."
            )
        if self.is_local:
            local_memory(self.workers, self.memory_limit)
            forkserver.start()
        self.progress, self._opened = Progress(self.quiet), ExitStack()
        return self

    def __exit__(self, *error: object) -> None:
        self._opened.close()

    @property
    def is_local(self) -> bool:
        return not (self.given or self.scheduler)

    @property
    def worker_bytes(self) -> float:
        if self.is_local:
            return local_memory(self.workers, self.memory_limit)
        return remote_memory(self.client)

    @cached_property
    def client(self) -> Client:
        if self.given:
            client = self.given
        elif self.scheduler:
            client = self._opened.enter_context(remote_client(self.scheduler))
        else:
            client = self._opened.enter_context(local_client(self.workers, self.worker_bytes))
        require_same_code(client)
        return client

    def finish(
        self, plan: Plan, folder: RunFolder, title: str, begin: Callable[[], None] = lambda: None
    ) -> Computed:
        """Compute the goals that `folder` lacks. `begin` runs once the workers are accepted."""
        if not (tasks := pack(plan, folder.results)):
            begin()
            self.progress.say("Every cell is already done.")
            return Computed(Counter(), {}, {})
        client = self.client
        begin()
        self.progress.say(f"Dashboard: {client.dashboard_link}")
        with self.progress.bar(title, len(tasks)) as advance:
            outcome = execute(plan, tasks, folder.results, client, advance)
        return Computed(count_fits(tasks), outcome.failed, outcome.returned)
