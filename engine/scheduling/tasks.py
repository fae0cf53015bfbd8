"""Run one task, on a worker."""

import time
import warnings
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from dask.sizeof import sizeof
from threadpoolctl import ThreadpoolController

from ...storage.results import Result
from ..operations.base import Operation
from .packing import Task


@dataclass
class Outcome:
    saved: dict[str, Result] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)  # key to cause
    passed_on: dict[str, Any] = field(default_factory=dict)
    returned: dict[str, Any] = field(default_factory=dict)  # to the client, without being saved
    seconds: dict[str, float] = field(default_factory=dict)  # a path's are split evenly

    def __sizeof__(self) -> int:  # so that Dask knows what is costly to move or to hold
        return sizeof(self.saved) + sum(sizeof(value) for value in self.passed_on.values())


def run_task(task: Task, saved_inputs: dict[str, Result], *upstream: Outcome) -> Outcome:
    """A failure is a result: it reaches the nodes that depend on it, and no others."""
    values: dict[str, Any] = dict(saved_inputs)
    causes, calls = dict(task.failed_inputs), task.calls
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
        outcome.passed_on |= {key: answers[key] for key in task.passes_on.keys() & answers.keys()}
        readers.subtract(call.inputs)
        for key in (key for key in (*call.inputs, *answers) if not readers[key]):
            values.pop(key, None)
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
