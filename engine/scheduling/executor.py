"""Run a plan on Dask workers, save each result as it arrives, and outlive the workers."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any
from uuid import uuid4

from distributed import Client, Future, KilledWorker

from ...storage.errors import InputError, Unfinished
from ...storage.results import Results
from ..planner import Plan
from .cluster import other_code, our_code
from .delivery import Courier
from .interrupts import deferred_interrupts
from .packing import Task, pack
from .tasks import Outcome, run_task
from .watch import Watch, announced

TASKS_PER_THREAD = 100  # submitted ahead; this bounds the memory of client and scheduler
POLL_SECONDS = 0.2
COSTLY = 10  # a part's `cost` that earns the whole head start
MAX_ROUNDS = 8
DIED = "its worker died, by a crash or for lack of memory."


@dataclass
class Execution:
    """`observe` gets each task's outcome, and None between them. It may raise to stop the run."""

    plan: Plan
    results: Results
    client: Client
    observe: Callable[[Outcome | None], None]
    timeout: float | None = None
    outcome: Outcome = field(default_factory=Outcome)  # what failed, and goals that are not saved
    suspects: set[str] = field(default_factory=set)  # keys that get a task of their own

    def run(self, tasks: list[Task]) -> Outcome:
        """Dask blames every task that was queued on a dead worker, so later rounds watch."""
        sources = {s for node in self.plan.nodes.values() for s in node.operation.sources}
        stores = {(s.store, s.fingerprint) for s in sources if isinstance(s.store, Path)}
        lost: set[Task] = set()
        with deferred_interrupts() as check, closing(Courier(self.client, stores)) as courier:
            for attempt in range(MAX_ROUNDS):
                with ExitStack() as stack:
                    watches = self.timeout or attempt
                    watch = stack.enter_context(closing(Watch(self.client))) if watches else None
                    if not (lost := _Round(self, watch, courier, check).run(tasks)):
                        return self.outcome
                done = {*self.results, *self.outcome.returned}
                tasks = pack(self.plan, done, self.outcome.failed, self.suspects)
        for task in lost:
            self.condemn(task, DIED)
        return self.outcome

    def accuse(self, task: Task, cause: str) -> None:
        if len(task.keys) > 1:
            self.suspects.update(task.keys)
        else:
            self.condemn(task, cause)

    def condemn(self, task: Task, cause: str) -> None:
        failed = Outcome(failed=dict.fromkeys(task.keys, f"{task.stage}: {cause}"))
        self.record(failed)

    def record(self, outcome: Outcome) -> None:
        self.results.save(outcome.saved)
        self.results.log_seconds(outcome.seconds)
        self.outcome.failed |= outcome.failed
        self.outcome.returned |= outcome.returned
        self.observe(outcome)


class _Round:
    def __init__(
        self, execution: Execution, watch: Watch | None, courier: Courier, check: Callable[[], None]
    ) -> None:
        self.execution, self.client = execution, execution.client
        self.watch, self.courier, self.check = watch, courier, check
        self.sources: dict[Task, Future] = {}  # of tasks that a later one will read
        self.awaited: dict[Future, Task] = {}
        self.arrivals = SimpleQueue[Future]()
        self.by_key: dict[str, Task] = {}
        self.lost: set[Task] = set()
        self.window, self.next_look, self.next_count = 0, 0.0, 0.0

    def run(self, tasks: list[Task]) -> set[Task]:
        """Give the tasks that did not finish."""
        readers = Counter(source for task in tasks for source in task.upstream)
        try:
            for position, task in enumerate(tasks):
                self._look_around()
                while len(self.awaited) >= self.window or not self.arrivals.empty():
                    self._wait()
                if task.upstream & self.lost:
                    self.lost.add(task)
                else:
                    self._submit(task, position, is_read=bool(readers[task]))
                readers.subtract(task.upstream)
                for source in (source for source in task.upstream if not readers[source]):
                    self.sources.pop(source, None)  # Dask frees it when its readers have finished
            while self.awaited:
                self._wait()
        except Exception as error:
            self._require_scheduler(error)
            raise
        finally:
            if self.awaited and self.client.status == "running":  # it may outlive this run
                self.client.cancel([*self.awaited, *self.sources.values()])
        return self.lost

    def _submit(self, task: Task, position: int, is_read: bool) -> None:
        key = f"{task.stage}-{uuid4().hex}"
        # Depth first, which frees matrices early; but a long task must not be left until last.
        head_start = self.window // 2 * min(task.cost / COSTLY, 1) if task.upstream else 0
        future = self.client.submit(
            _on_worker,
            our_code(),
            self.watch and self.watch.topic,
            task.without_links(),
            {name: self.execution.results[name] for name in task.saved_inputs},
            *(self.sources[source] for source in task.upstream),
            key=key,
            priority=int(head_start) - self.window - position,
        )
        if self.watch:
            self.by_key[key] = task
        if is_read:
            self.sources[task] = future
        if task.passes_on:
            future = self.client.submit(
                _without_matrices, future, key=f"save-{uuid4().hex}", priority=1
            )
        self.awaited[future] = task
        future.add_done_callback(self.arrivals.put)

    def _wait(self) -> None:
        self._look_around()
        try:
            future = self.arrivals.get(timeout=POLL_SECONDS)
        except Empty:
            return
        task = self.awaited.pop(future)
        if future.cancelled():
            self.lost.add(task)
            return
        try:
            outcome = future.result()
        except KilledWorker as death:
            self.lost.add(task)
            if self.watch and self.watch.unfinished.pop(str(death.task), 0) > 1:
                self.execution.accuse(self.by_key[str(death.task)], DIED)
        except InputError:
            raise
        except Exception as error:  # a task's own failures are values, so this is the cluster's
            raise Unfinished(f"The cluster cannot run {task.stage}: {error!r}") from error
        else:
            self.execution.record(outcome)

    def _look_around(self) -> None:
        self.check()
        if (now := time.monotonic()) < self.next_look:
            return
        self.next_look = now + POLL_SECONDS / 2
        self._require_scheduler()
        self.execution.observe(None)
        self.courier.serve()
        if now > self.next_count:  # an adaptive cluster grows
            threads: Any = self.client.nthreads()
            self.window, self.next_count = TASKS_PER_THREAD * max(2, sum(threads.values())), now + 5
        if self.watch and (limit := self.execution.timeout):
            self._stop(self.watch.overdue(limit), f"it ran for over the timeout of {limit:g} s.")

    def _stop(self, overdue: dict[str, str], cause: str) -> None:
        """Dask cannot stop a thread, so its worker is restarted."""
        hung = {self.by_key[key] for key in overdue}
        for task in hung:
            self.execution.accuse(task, cause)
        if hung:
            self.lost |= hung
            for task in self.awaited.values():  # in order, each after its sources
                if task.upstream & self.lost:
                    self.lost.add(task)
            held = [*self.awaited.items(), *((f, task) for task, f in self.sources.items())]
            self.client.cancel([future for future, task in held if task in self.lost])
            # Without a nanny this fails, and the worker keeps its hung thread.
            self.client.run(_kill, workers=[*set(overdue.values())], nanny=True, on_error="ignore")

    def _require_scheduler(self, error: Exception | None = None) -> None:
        if self.client.status != "running" or type(error).__name__ == "CommClosedError":
            raise Unfinished("The connection to the scheduler was lost.") from error


def _on_worker(code: str, topic: str | None, *arguments: Any) -> Outcome:
    if our_code() != code:  # it joined after the check
        raise InputError(other_code("A worker"))
    with announced(topic):
        return run_task(*arguments)


async def _kill(dask_worker: Any) -> None:
    """On a nanny, which then starts a new worker. `restart_workers` sometimes loses the worker."""
    await dask_worker.process.process.kill()


def _without_matrices(outcome: Outcome) -> Outcome:
    return replace(outcome, passed_on={})
