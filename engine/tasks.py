"""Pack the nodes that are still to do into tasks, and run one task."""

import time
import warnings
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from dask.sizeof import sizeof
from threadpoolctl import ThreadpoolController

from ..storage.results import Result
from .operations.base import Operation
from .planner import Node, Plan


class Call(NamedTuple):
    """One path: operations that share their inputs and are computed together."""

    operations: dict[str, Operation]
    inputs: tuple[str, ...]

    @property
    def first(self) -> Operation:
        return next(iter(self.operations.values()))


@dataclass(eq=False)
class Task:
    calls: list[Call] = field(default_factory=list)
    upstream: "set[Task]" = field(default_factory=set)
    saved_inputs: set[str] = field(default_factory=set)
    passes_on: set[str] = field(default_factory=set)  # unsaved values that later tasks read

    @property
    def stage(self) -> str:
        return self.calls[0].first.stage


@dataclass
class Outcome:
    saved: dict[str, Result] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)  # key to cause
    passed_on: dict[str, Any] = field(default_factory=dict)
    returned: dict[str, Any] = field(default_factory=dict)  # to the client, without being saved
    seconds: dict[str, float] = field(default_factory=dict)  # a path's are split evenly

    def __sizeof__(self) -> int:  # so that Dask knows what is costly to move or to hold
        return sizeof(self.saved) + sum(sizeof(value) for value in self.passed_on.values())


def pack(plan: Plan, done: Container[str]) -> list[Task]:
    """Give the tasks that the unfinished cells need, each after those that it depends on."""
    tasks: dict[Task, int] = {}
    maker: dict[str, Task] = {}
    for call in _calls(_needed(plan, done)):
        makers = {maker[key] for key in call.inputs if key in maker}
        task = max(makers, key=tasks.__getitem__, default=None)
        # Joining must not make a task wait for anything new.
        if not (task and call.first.cheap and makers <= task.upstream | {task}):
            task = Task(upstream=makers)
            tasks[task] = len(tasks)
        task.calls.append(call)
        for key in call.inputs:
            if key not in maker:
                task.saved_inputs.add(key)
            elif maker[key] is not task and not plan.nodes[key].operation.saved:
                maker[key].passes_on.add(key)
        maker |= dict.fromkeys(call.operations, task)
    return list(tasks)


def count_fits(tasks: Iterable[Task]) -> Counter[str]:
    """Count by stage. A path is one fit."""
    return Counter(call.first.stage for task in tasks for call in task.calls if call.first.is_fit)


def _needed(plan: Plan, done: Container[str]) -> list[Node]:
    wanted = {node.key for node in plan.goals}
    needed = []
    for node in reversed(plan.nodes.values()):
        if node.key in wanted and node.key not in done:
            needed.append(node)
            wanted.update(source.key for source in node.inputs)
    return needed[::-1]


def _calls(nodes: Iterable[Node]) -> list[Call]:
    calls: dict[tuple[object, ...], Call] = {}
    for node in nodes:
        inputs = tuple(source.key for source in node.inputs)
        call = calls.setdefault((node.operation.path or node.key, inputs), Call({}, inputs))
        call.operations[node.key] = node.operation
    return list(calls.values())


def run_task(
    calls: list[Call], passes_on: set[str], saved_inputs: dict[str, Result], *upstream: Outcome
) -> Outcome:
    """A failure is a result: it reaches the nodes that depend on it, and no others."""
    values: dict[str, Any] = dict(saved_inputs)
    causes: dict[str, str] = {}
    for earlier in upstream:
        values |= earlier.saved | earlier.passed_on
        causes |= earlier.failed
    outcome = Outcome()
    readers = Counter(key for call in calls for key in call.inputs)
    _thread_pools().limit(limits=1)
    for call in calls:
        if cause := next((causes[key] for key in call.inputs if key in causes), None):
            answers, failed = {}, dict.fromkeys(call.operations, cause)
        else:
            started = time.perf_counter()
            answers, failed = _attempt(call.operations, [values[key] for key in call.inputs])
            share = (time.perf_counter() - started) / len(call.operations)
            outcome.seconds |= dict.fromkeys(answers, share)
        values |= answers
        causes |= failed
        outcome.failed.update(failed)
        outcome.saved |= answers if call.first.saved else {}
        outcome.returned |= answers if call.first.is_returned else {}
        outcome.passed_on |= {key: answers[key] for key in passes_on & answers.keys()}
        readers.subtract(call.inputs)
        values = {key: value for key, value in values.items() if readers[key]}
    return outcome


def _attempt(
    path: dict[str, Operation], inputs: list[Any]
) -> tuple[dict[str, Any], dict[str, str]]:
    operations = list(path.values())
    first = operations[0]
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            answers = first.run_path(operations, *inputs)
    except Exception as error:
        if len(path) == 1:
            return {}, dict.fromkeys(path, f"{first.stage}: {_summary(error)}")
        # Find the culprits, so that no cell fails for the company that it keeps.
        answered, failed = {}, {}
        for key, operation in path.items():
            answer, failure = _attempt({key: operation}, inputs)
            answered |= answer
            failed |= failure
        return answered, failed
    if first.saved and caught:
        answers = [answer | {"warning": _summary(caught[0].message)} for answer in answers]
    return dict(zip(path, answers, strict=True)), {}


def _summary(problem: object) -> str:
    first_line = str(problem).strip().partition("\n")[0]
    return f"{type(problem).__name__}: {first_line[:300]}"


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
