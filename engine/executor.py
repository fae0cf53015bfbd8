"""Run tasks on Dask workers, and save each result as it arrives."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from uuid import uuid4

from distributed import Client, Future, KilledWorker, as_completed

from ..storage.results import Results
from .planner import Plan
from .tasks import Outcome, Task, pack, run_task

TASKS_PER_THREAD = 100  # submitted ahead; this bounds the memory of client and scheduler

Progress = Callable[[], None]


def execute(
    plan: Plan, tasks: list[Task], results: Results, client: Client, progress: Progress
) -> dict[str, str]:
    """Run the plan's `tasks`. Give the cause of each key that failed."""
    threads: Any = client.nthreads()
    window = TASKS_PER_THREAD * max(1, sum(threads.values()))
    failed, worker_died = _run(tasks, results, client, window, progress)
    if worker_died:
        # Dask blames every task that was queued on a dead worker. Alone, only the guilty one fails.
        failed, _ = _run(pack(plan, results), results, client, 1, lambda: None)
    return failed


def _run(
    tasks: list[Task], results: Results, client: Client, window: int, progress: Progress
) -> tuple[dict[str, str], bool]:
    failed: dict[str, str] = {}
    worker_died = False
    futures: dict[Task, Future] = {}
    readers = Counter(source for task in tasks for source in task.upstream)
    awaited: dict[Future, Task] = {}
    arrivals = as_completed(loop=client.loop)

    def collect() -> None:
        nonlocal worker_died
        future = next(arrivals)
        task = awaited.pop(future)
        try:
            outcome: Outcome = future.result()
        except KilledWorker:
            worker_died = True
            cause = f"{_stage(task)}: its worker died, by a crash or for lack of memory."
            outcome = Outcome(failed={key: cause for c in task.calls for key in c.operations})
        results.save(outcome.saved)
        failed.update(outcome.failed)
        progress()

    try:
        for position, task in enumerate(tasks):
            while len(awaited) >= window or arrivals.has_ready():
                collect()
            future = client.submit(
                run_task,
                task.calls,
                task.passes_on,
                {key: results[key] for key in task.saved_inputs},
                *(futures[source] for source in task.upstream),
                key=f"{_stage(task)}-{uuid4().hex}",
                priority=_head_start(task) - TASKS_PER_THREAD - position,
            )
            if readers[task]:
                futures[task] = future
            readers.subtract(task.upstream)
            for source in task.upstream:
                if not readers[source]:
                    del futures[source]  # Dask frees it when its readers have finished
            if task.passes_on:
                future = client.submit(
                    _without_matrices, future, key=f"save-{uuid4().hex}", priority=1
                )
            awaited[future] = task
            arrivals.add(future)
        while awaited:
            collect()
    finally:
        if awaited:  # the client may be the user's, and outlive this run
            client.cancel([*awaited, *futures.values()])
    return failed, worker_died


def _head_start(task: Task) -> int:
    """A slow step starts early, so that the run does not end with one core waiting on it."""
    return TASKS_PER_THREAD * bool(task.upstream and task.passes_on)


def _stage(task: Task) -> str:
    return task.calls[0].first.stage


def _without_matrices(outcome: Outcome) -> Outcome:
    return replace(outcome, passed_on={})
