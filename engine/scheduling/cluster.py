"""Dask workers on this machine, or a connection to someone's scheduler."""

import json
import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.metadata import version
from math import inf
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dask.config
from dask.system import CPU_COUNT
from dask.utils import parse_bytes
from distributed import Client, LocalCluster, Security
from distributed.system import MEMORY_LIMIT

from ...storage.errors import InputError
from ..keys import code_version
from . import forkserver

LOOPBACK = "127.0.0.1"
DASHBOARD = f"{LOOPBACK}:8787"
MIN_MEMORY = "500MB"  # a worker's libraries take most of this
SETTINGS = {
    "distributed.worker.multiprocessing-method": forkserver.METHOD,
    "distributed.worker.daemon": False,  # users' estimators may start processes
    # A paused worker frees nothing here, so the run would hang. Over its limit, it is restarted.
    "distributed.worker.memory.pause": False,
    "distributed.worker.profile.enabled": False,
    # The scheduler shares this process, and would keep 100,000 tasks for its plot.
    "distributed.scheduler.dashboard.tasks.task-stream-length": 10_000,
    "distributed.scheduler.work-stealing-interval": "100ms",
}


@contextmanager
def local_client(workers: int | None = None, memory_limit: float | None = None) -> Iterator[Client]:
    """Start single-threaded worker processes, one a core by default, that listen on loopback."""
    forkserver.start()
    with dask.config.set(SETTINGS), _main_not_rerun(), busy_port_ignored():
        cluster = LocalCluster(
            n_workers=workers or CPU_COUNT,
            threads_per_worker=1,
            memory_limit=memory_limit or local_memory(workers),
            host=LOOPBACK,
            dashboard_address=DASHBOARD,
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


def remote_client(scheduler: str, *tls: Any) -> Client:
    """`scheduler` is an address or a scheduler file; `tls` the authority, certificate and key."""
    if "@" in scheduler and not Path(scheduler).is_file():
        raise InputError("A scheduler's address holds no credentials. Use the --tls options.")
    for path in (path for path in tls if path and not Path(path).is_file()):
        raise InputError(f"{path} does not exist.")
    names = ("tls_ca_file", "tls_client_cert", "tls_client_key")
    files: Any = {name: str(path) for name, path in zip(names, tls, strict=True) if path}
    try:
        if Path(scheduler).is_file() or scheduler.endswith(".json"):
            scheduler = json.loads(Path(scheduler).read_bytes())["address"]
        if files and "://" not in scheduler:
            scheduler = f"tls://{scheduler}"
        security = Security(require_encryption=True, **files) if files else None
        return Client(scheduler, timeout=10, set_as_default=False, security=security)
    except (OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
        hint = " It needs --tls-ca-file, and a --tls-cert and --tls-key from the same authority."
        raise InputError(
            f"No Dask scheduler accepts a connection at {scheduler} ({str(error)[:200]})."
            + hint * scheduler.startswith("tls://")
        ) from error


def dashboard_of(client: Client) -> str:
    """Dask's link names the scheduler's host, even if the dashboard is on that host's loopback."""
    host, port = client.run_on_scheduler(_dashboard_socket)  # pyright: ignore
    here = urlsplit(link := str(client.dashboard_link)).hostname
    if host != LOOPBACK or here == LOOPBACK:
        return link
    return f"http://{LOOPBACK}:{port}/status (on {here}; from elsewhere, forward that port by ssh)"


def _dashboard_socket(dask_scheduler: Any) -> tuple[str, int]:
    return dask_scheduler.http_server.address, dask_scheduler.http_server.port


@cache
def our_code() -> str:
    return f"{version('omicsweep')} {code_version()}"


def other_code(who: str) -> str:
    return f"{who} runs other code. Install the same omicsweep and libraries there as here."


def require_same_code(client: Client) -> None:
    """Results are keyed by this process's code, so the workers must run the same.

    The scheduler computes nothing, but it unpickles the tasks.
    """
    try:
        found: Any = {"The scheduler": client.run_on_scheduler(our_code)}
        on_workers: Any = client.run(our_code, on_error="return")
    except Exception as error:
        raise InputError(other_code(f"The cluster ({type(error).__name__}: {error})")) from error
    found |= {f"The worker at {address}": code for address, code in on_workers.items()}
    for who, code in found.items():
        if code != our_code() and not isinstance(code, OSError):  # one that just died is no harm
            raise InputError(other_code(who))


@contextmanager
def busy_port_ignored() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Port 8787 is already in use")  # it takes a free one
        yield


@contextmanager
def _main_not_rerun() -> Iterator[None]:
    """multiprocessing reruns a user's script in each worker, unless it looks like a package's."""
    main = sys.modules["__main__"]
    spec, main.__spec__ = main.__spec__, ModuleSpec("__main__", None)
    try:
        yield
    finally:
        main.__spec__ = spec
