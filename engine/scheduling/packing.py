"""Pack the nodes that are still to do into tasks."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..operations.base import Operation
from ..planner import Node, Plan

ENOUGH_TASKS, MAX_BATCH = 2000, 32


class Call(NamedTuple):
    """One path: operations that share their inputs and are computed together."""

    operations: dict[str, Operation]
    inputs: tuple[str, ...]

    @property
    def first(self) -> Operation:
        return next(iter(self.operations.values()))


@dataclass(eq=False, slots=True)
class Task:
    calls: list[Call] = field(default_factory=list)
    upstream: "set[Task]" = field(default_factory=set)
    saved_inputs: dict[str, None] = field(default_factory=dict)  # an empty set is thrice the size
    failed_inputs: dict[str, str] = field(default_factory=dict)  # with their causes
    passes_on: dict[str, None] = field(default_factory=dict)  # unsaved values that later tasks read

    @property
    def keys(self) -> list[str]:
        return [key for call in self.calls for key in call.operations]

    @property
    def stage(self) -> str:
        """What the dashboard calls it: its costliest part."""
        return max((call.first for call in self.calls), key=lambda first: first.cost).stage

    @property
    def cost(self) -> float:
        return sum(call.first.cost for call in self.calls)

    def without_links(self) -> "Task":
        return replace(self, upstream=set())


def pack(
    plan: Plan, done: Container[str], failed: Mapping[str, str] = {}, alone: Container[str] = ()
) -> list[Task]:
    """Give the tasks that the unfinished goals need, each after those that it depends on.

    Nothing that has `failed` is tried again. Each key in `alone` gets a task of its own.
    """
    tasks: dict[Task, int] = {}
    maker: dict[str, Task] = {}
    closed: set[Task] = set()
    for call in _calls(_needed(plan, done, failed), alone):
        makers = {maker[key] for key in call.inputs if key in maker}
        task = max(makers, key=tasks.__getitem__, default=None)
        is_alone = next(iter(call.operations)) in alone
        # Joining must not make a task wait for anything new.
        joins = task and call.first.cheap and makers <= task.upstream | {task}
        if not (task and joins) or is_alone or task in closed:
            task = Task(upstream=makers)
            tasks[task] = len(tasks)
            closed.update([task] * is_alone)
        task.calls.append(call)
        for key in call.inputs:
            if key in failed:
                task.failed_inputs[key] = failed[key]
            elif key not in maker:
                task.saved_inputs[key] = None
            elif maker[key] is not task and not plan.nodes[key].operation.saved:
                maker[key].passes_on[key] = None
        maker |= dict.fromkeys(call.operations, task)
    return _in_batches(list(tasks), alone)


def _in_batches(tasks: list[Task], alone: Container[str]) -> list[Task]:
    """Of very many small, self-contained tasks, join neighbours: each costs the scheduler time."""
    sources = {source for task in tasks for source in task.upstream}
    small = [
        t for t in tasks if not (t.upstream or t.saved_inputs or t.failed_inputs or t in sources)
    ]
    if (size := min(len(small) // ENOUGH_TASKS, MAX_BATCH)) < 2:
        return tasks
    small = [t for t in small if all(c.first.cheap for c in t.calls) and t.keys[0] not in alone]
    batches = [
        Task([call for task in small[start : start + size] for call in task.calls])
        for start in range(0, len(small), size)
    ]
    joined = set(small)
    return [task for task in tasks if task not in joined] + batches


def count_fits(tasks: Iterable[Task]) -> Counter[str]:
    """Count by stage. A path is one fit."""
    firsts = (call.first for task in tasks for call in task.calls)
    return Counter(first.stage for first in firsts if first.part)


def _needed(plan: Plan, done: Container[str], failed: Container[str]) -> list[Node]:
    wanted = {node.key for node in plan.goals}
    needed = []
    for node in reversed(plan.nodes.values()):
        if node.key in wanted and node.key not in done and node.key not in failed:
            needed.append(node)
            wanted.update(source.key for source in node.inputs)
    return needed[::-1]


def _calls(nodes: Iterable[Node], alone: Container[str]) -> list[Call]:
    calls: dict[tuple[object, ...], Call] = {}
    for node in nodes:
        inputs = tuple(source.key for source in node.inputs)
        path = node.key if node.key in alone else node.operation.path or node.key
        if (call := calls.get((path, inputs))) is None:
            call = calls[path, inputs] = Call({}, inputs)
        call.operations[node.key] = node.operation
    return list(calls.values())
