"""Run tasks on Dask workers, and save each result as it arrives."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Any
from uuid import uuid4

from distributed import Client, Future, KilledWorker

from ..storage.results import Results
from .interrupts import deferred_interrupts
from .planner import Plan
from .tasks import Outcome, Task, pack, run_task

TASKS_PER_THREAD = 100  # submitted ahead; this bounds the memory of client and scheduler
POLL_SECONDS = 0.2
Progress = Callable[[], None]


def execute(
    plan: Plan, tasks: list[Task], results: Results, client: Client, progress: Progress
) -> Outcome:
    """Run the plan's `tasks`. Give what failed, and the goals that are not saved."""
    threads: Any = client.nthreads()
    window = TASKS_PER_THREAD * max(1, sum(threads.values()))
    with deferred_interrupts() as check:
        attempt = _Attempt(results, client, progress, check)
        attempt.run(tasks, window)
        if attempt.worker_died:
            # Dask blames every task that was queued on a dead worker. Alone, only the guilty fails.
            attempt = _Attempt(results, client, lambda: None, check)
            attempt.run(pack(plan, results), window=1)
    return attempt.outcome


class _Attempt:
    def __init__(
        self, results: Results, client: Client, progress: Progress, check: Callable[[], None]
    ) -> None:
        self.results, self.client, self.progress, self.check = results, client, progress, check
        self.outcome = Outcome()
        self.worker_died = False
        self.sources: dict[Task, Future] = {}  # of tasks that a later one will read
        self.awaited: dict[Future, Task] = {}
        self.arrivals = SimpleQueue[Future]()

    def run(self, tasks: list[Task], window: int) -> None:
        readers = Counter(source for task in tasks for source in task.upstream)
        try:
            for position, task in enumerate(tasks):
                while len(self.awaited) >= window or not self.arrivals.empty():
                    self._wait()
                self._submit(task, position, readers)
            while self.awaited:
                self._wait()
        finally:
            if self.awaited:  # the client may be the user's, and outlive this run
                self.client.cancel([*self.awaited, *self.sources.values()])

    def _submit(self, task: Task, position: int, readers: Counter[Task]) -> None:
        self.check()
        future = self.client.submit(
            run_task,
            task.calls,
            task.passes_on,
            {key: self.results[key] for key in task.saved_inputs},
            *(self.sources[source] for source in task.upstream),
            key=f"{task.stage}-{uuid4().hex}",
            priority=_head_start(task) - TASKS_PER_THREAD - position,
        )
        if readers[task]:
            self.sources[task] = future
        readers.subtract(task.upstream)
        for source in task.upstream:
            if not readers[source]:
                del self.sources[source]  # Dask frees it when its readers have finished
        if task.passes_on:
            key = f"save-{uuid4().hex}"
            future = self.client.submit(_without_matrices, future, key=key, priority=1)
        self.awaited[future] = task
        future.add_done_callback(self.arrivals.put)

    def _wait(self) -> None:
        self.check()
        with suppress(Empty):
            self._collect(self.arrivals.get(timeout=POLL_SECONDS))

    def _collect(self, future: Future) -> None:
        task = self.awaited.pop(future)
        try:
            outcome: Outcome = future.result()
        except KilledWorker:
            self.worker_died = True
            cause = f"{task.stage}: its worker died, by a crash or for lack of memory."
            outcome = Outcome(failed={key: cause for c in task.calls for key in c.operations})
        self.results.save(outcome.saved)
        self.results.log_seconds(outcome.seconds)
        self.outcome.failed |= outcome.failed
        self.outcome.returned |= outcome.returned
        self.progress()


def _head_start(task: Task) -> int:
    """A slow step starts early, so that the run does not end with one core waiting on it."""
    return TASKS_PER_THREAD * bool(task.upstream and task.passes_on)


def _without_matrices(outcome: Outcome) -> Outcome:
    return replace(outcome, passed_on={})
