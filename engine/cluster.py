"""Dask workers on this machine, or a connection to someone's scheduler."""

import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec
from math import inf
from typing import Any

import dask.config
from dask.system import CPU_COUNT
from dask.utils import parse_bytes
from distributed import Client, LocalCluster
from distributed.system import MEMORY_LIMIT

from ..storage.errors import InputError
from . import forkserver
from .keys import code_version

LOOPBACK = "127.0.0.1"
MIN_MEMORY = "500MB"  # a worker's libraries take most of this
SETTINGS = {
    "distributed.worker.multiprocessing-method": forkserver.METHOD,
    "distributed.worker.daemon": False,  # users' estimators may start processes
    # A paused worker frees nothing here, so the run would hang. Over its limit, it is restarted.
    "distributed.worker.memory.pause": False,
    "distributed.worker.profile.enabled": False,
    "distributed.scheduler.work-stealing-interval": "100ms",
}


@contextmanager
def local_client(workers: int | None = None, memory_limit: float | None = None) -> Iterator[Client]:
    """Start single-threaded worker processes, one a core by default, that listen on loopback."""
    forkserver.start()
    with dask.config.set(SETTINGS), _main_not_rerun(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Port 8787 is already in use")  # it takes a free one
        cluster = LocalCluster(
            n_workers=workers or CPU_COUNT,
            threads_per_worker=1,
            memory_limit=memory_limit or local_memory(workers),
            host=LOOPBACK,
            dashboard_address=f"{LOOPBACK}:8787",
            worker_dashboard_address=f"{LOOPBACK}:0",
            silence_logs=logging.CRITICAL,
        )
        with cluster, Client(cluster, set_as_default=False) as client:
            yield client


def local_memory(workers: int | None, limit: str | None = None) -> int:
    """Give the bytes for each local worker: `limit`, or else an equal share of the machine's."""
    if limit is None:
        return MEMORY_LIMIT // (workers or CPU_COUNT)
    with suppress(ValueError):
        if parse_bytes(limit) >= parse_bytes(MIN_MEMORY):
            return parse_bytes(limit)
    raise InputError(f"The memory limit {limit!r} should be a size of {MIN_MEMORY} or more.")


def remote_memory(client: Client) -> float:
    """Give the bytes of the smallest worker. With none yet, or no limit, assume enough."""
    workers = client.scheduler_info(n_workers=-1)["workers"].values()
    return min((worker["memory_limit"] or inf for worker in workers), default=inf)


def remote_client(address: str) -> Client:
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error


def require_same_code(client: Client) -> None:
    """Results are keyed by this process's code, so the workers must run the same."""
    remedy = "Install the same omicsweep and libraries on the workers as here."
    try:
        versions: Any = client.run(code_version)
    except ImportError as error:
        raise InputError(f"A worker cannot load omicsweep ({error}). {remedy}") from error
    for address, version in versions.items():
        if version != code_version():
            raise InputError(f"The worker at {address} runs other code. {remedy}")


@contextmanager
def _main_not_rerun() -> Iterator[None]:
    """multiprocessing reruns a user's script in each worker, unless it looks like a package's."""
    main = sys.modules["__main__"]
    spec, main.__spec__ = main.__spec__, ModuleSpec("__main__", None)
    try:
        yield
    finally:
        main.__spec__ = spec
