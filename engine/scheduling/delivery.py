"""Send a store to a worker that cannot see it, once, when that worker first needs it."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from distributed import Client, Worker, get_worker

from ...storage.atomic import atomically
from ...storage.store_values import holds
from ..keys import digest

ASK_EVERY, POLL = 5.0, 0.05  # seconds
PARCEL_BYTES = 2**25


def reachable(store: Path, fingerprint: str) -> Path:
    """On a worker: give the store, or wait for a copy. The copy goes when the worker does."""
    if holds(store, fingerprint):
        return store
    worker, name, asked = get_worker(), _name(store, fingerprint), -ASK_EVERY
    copy, task = Path(worker.local_directory, name), worker.get_current_task()
    while not holds(copy, fingerprint):
        if getattr(worker.state.tasks.get(task), "state", "cancelled") == "cancelled":
            raise FileNotFoundError(f"{store} did not arrive.")
        if time.monotonic() > asked + ASK_EVERY:
            worker.log_event(name, {"address": worker.address})
            asked = time.monotonic()
        time.sleep(POLL)
    return copy


class Courier:
    """On the client: answer the workers' requests."""

    def __init__(self, client: Client, stores: Iterable[tuple[Path, str]]) -> None:
        self.client, self.requests = client, SimpleQueue[tuple[str, str]]()
        self.stores = {_name(store, fingerprint): store for store, fingerprint in stores}
        self.served: set[tuple[str, str]] = set()
        for name in self.stores:
            client.subscribe_topic(
                name, lambda event, name=name: self.requests.put((name, event[1]["address"]))
            )

    def serve(self) -> None:
        asking = {self.requests.get() for _ in range(self.requests.qsize())} - self.served
        self.served |= asking
        for name in {name for name, _ in asking}:
            self._send(name, [address for wanted, address in asking if wanted == name])

    def _send(self, name: str, workers: list[str]) -> None:
        store, parcel = self.stores[name], dict[str, bytes]()
        # The root's metadata goes last: it marks the copy as whole.
        files = [
            *(path for path in (store / "matrix").rglob("*") if path.is_file()),
            store / "zarr.json",
        ]
        for path in files:
            parcel[path.relative_to(store).as_posix()] = path.read_bytes()
            if path is files[-1] or sum(map(len, parcel.values())) > PARCEL_BYTES:
                answers: Any = self.client.run(
                    _unpack, name, parcel, workers=workers, on_error="return"
                )
                for address, answer in answers.items():
                    if isinstance(answer, str):
                        raise OSError(
                            f"The worker at {address} cannot keep its copy of {store}: {answer}"
                        )
                # One that died meanwhile asks again under its new address.
                workers, parcel = [address for address in answers if answers[address] is None], {}
                self.served -= {(name, address) for address in answers if answers[address]}
                if not workers:
                    return

    def close(self) -> None:
        for name in self.stores:
            with suppress(Exception):  # the scheduler may be gone
                self.client.unsubscribe_topic(name)


def _name(store: Path, fingerprint: str) -> str:
    return f"omicsweep-{digest(store, fingerprint)}"


def _unpack(name: str, parcel: dict[str, bytes], dask_worker: Worker) -> str | None:
    try:
        for path, content in parcel.items():
            with atomically(Path(dask_worker.local_directory, name, path)) as scratch:
                scratch.write_bytes(content)
    except OSError as error:
        return str(error)
    return None
