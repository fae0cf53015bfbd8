"""Know which task each worker is running, to find the one that hangs or kills it."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from uuid import uuid4

from distributed import Client, get_worker
from distributed.utils import sync


@contextmanager
def announced(topic: str | None) -> Iterator[None]:
    """On a worker. It waits for the scheduler's answer, so that no crash comes first."""

    def announce(started: bool) -> None:
        if topic:
            worker = get_worker()
            event = {
                "key": worker.get_current_task(),
                "address": worker.address,
                "started": started,
            }
            sync(worker.loop, worker.scheduler.log_event, topic=topic, msg=event)

    announce(True)
    yield
    announce(False)


class Watch:
    """On the client."""

    def __init__(self, client: Client) -> None:
        self.client, self.topic = client, f"omicsweep-{uuid4().hex}"
        self.running: dict[str, tuple[str, float]] = {}  # by task key: its worker and its start
        self.unfinished = Counter[str]()
        client.subscribe_topic(self.topic, self._note)

    def _note(self, timed_event: tuple[float, dict[str, Any]]) -> None:
        event = timed_event[1]
        if event["started"]:
            self.running[event["key"]] = event["address"], time.monotonic()
            self.unfinished[event["key"]] += 1
        else:
            self.running.pop(event["key"], None)
            self.unfinished.pop(event["key"], None)

    def overdue(self, limit: float) -> dict[str, str]:
        """Give the worker of each task that has run for over `limit` seconds, and forget them."""
        now = time.monotonic()
        late = {key: at for key, (at, start) in self.running.copy().items() if now - start > limit}
        for key in late:
            self.running.pop(key, None)
        alive: Any = self.client.nthreads() if late else {}
        return {key: address for key, address in late.items() if address in alive}

    def close(self) -> None:
        with suppress(Exception):  # the scheduler may be gone
            self.client.unsubscribe_topic(self.topic)
