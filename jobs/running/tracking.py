"""Keep job.json up to date while a sweep runs, and notice `cancel`."""

import os
import socket
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ...engine.scheduling.tasks import Outcome
from ...storage.job_state import ALIVE, CANCEL, is_raised, signalling, write_state
from ..sweeps.preparation import Job

WRITE_EVERY = 0.5  # seconds


class Tracker:
    def __init__(self, job: Job) -> None:
        self.folder, results = job.folder.path, job.folder.results
        self.cells = Counter(cell.prediction.key for cell in job.plan.cells)
        self.state: dict[str, Any] = {
            "state": "running",
            "cells": self.cells.total(),
            "done": sum(n for key, n in self.cells.items() if key in results),
            "failed": 0,
            "seconds_left": None,
            "dashboard": None,
            "host": socket.gethostname(),
            "pid": os.getpid(),
        }
        self.waiting = {key for key in self.cells if key not in results}
        self.tasks, self.tasks_done, self.started, self.next_write = 0, 0, 0.0, 0.0

    def begin(self, tasks: int, dashboard: str) -> None:
        self.tasks, self.started = tasks, time.monotonic()
        self.update(dashboard=dashboard)

    def observe(self, outcome: Outcome | None) -> None:
        if outcome:
            self.tasks_done += 1
            for column, keys in (("done", outcome.saved), ("failed", outcome.failed)):
                ended = self.waiting.intersection(keys)
                self.state[column] += sum(self.cells[key] for key in ended)
                self.waiting -= ended
        if (now := time.monotonic()) > self.next_write:
            self.next_write = now + WRITE_EVERY
            if is_raised(self.folder / CANCEL):
                raise KeyboardInterrupt
            left = max(self.tasks - self.tasks_done, 0) * (now - self.started)
            self.update(seconds_left=round(left / self.tasks_done) if self.tasks_done else None)

    def update(self, **changes: Any) -> None:
        self.state |= changes
        write_state(self.folder, self.state)


@contextmanager
def tracked(tracker: Tracker) -> Iterator[Tracker]:
    ending = {}
    with signalling(tracker.folder / ALIVE):
        tracker.update()
        try:
            yield tracker
            ending = {"state": "failed" if tracker.state["failed"] else "done"}
        except KeyboardInterrupt:
            ending = {"state": "cancelled"}
            raise
        except Exception as error:
            ending = {"state": "stopped", "error": str(error)}
            raise
        finally:
            with suppress(OSError):  # a full disk; the job then shows as dead
                tracker.update(**ending, seconds_left=None, dashboard=None)
