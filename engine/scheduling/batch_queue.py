"""Workers as jobs of Slurm, PBS, SGE or LSF, through dask-jobqueue."""

import logging
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from inspect import signature
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import dask.config
from dask.utils import parse_bytes
from distributed import Client, Security
from distributed.deploy.spec import ProcessInterface

from ...storage.errors import InputError, unknown
from .cluster import DASHBOARD, LOOPBACK, SETTINGS, busy_port_ignored

QUEUES = {"slurm": "SLURMCluster", "pbs": "PBSCluster", "sge": "SGECluster", "lsf": "LSFCluster"}
OURS = ("type", "minimum_jobs", "maximum_jobs", "host", "shared_temp_directory")
FIXED = ("scheduler", "name", "security", "protocol", "processes", "nanny", "config_name")
PROLOGUE = ["export DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE=False MALLOC_ARENA_MAX=1"]


class BatchQueue:
    """`settings` holds the keys in `OURS`, and the arguments of dask-jobqueue's job."""

    def __init__(self, settings: dict[str, Any]) -> None:
        on_ctrl_c = signal.getsignal(signal.SIGINT)
        import dask_jobqueue
        from dask_jobqueue.core import Job

        if signal.getsignal(signal.SIGINT) is not on_ctrl_c:  # its import makes Ctrl-C exit with 0
            signal.signal(signal.SIGINT, on_ctrl_c)

        if (kind := str(settings.get("type")).lower()) not in QUEUES:
            raise InputError(unknown("type", settings.get("type"), QUEUES))
        self.cluster_class = getattr(dask_jobqueue, QUEUES[kind])
        jobs = (Job, self.cluster_class.job_cls)
        valid = [*OURS, *(n for job in jobs for n in signature(job).parameters if n not in FIXED)]
        self.settings = {str(key).replace("-", "_"): value for key, value in settings.items()}
        for key in self.settings.keys() - set(valid):
            raise InputError(unknown("key", key, valid))
        for key in ("cores", "maximum_jobs"):
            if not isinstance(self.settings.get(key), int) or self.settings[key] < 1:
                raise InputError(f"{key} is needed, as a whole number from 1 up.")
        if isinstance(self.settings.get("walltime"), int):
            self.settings["walltime"] = str(self.settings["walltime"])
        try:
            self.worker_bytes = parse_bytes(str(self.settings["memory"])) / self.settings["cores"]
        except (KeyError, ValueError):
            raise InputError(
                "memory is needed, as a size for the whole job such as 16GB."
            ) from None

    def job_arguments(self) -> dict[str, Any]:
        """One single-threaded process for each core, whose status page stays on loopback."""
        own = {key: value for key, value in self.settings.items() if key not in OURS}
        prologue, extra = own.get("job_script_prologue", []), own.get("worker_extra_args", [])
        return own | {
            "processes": own["cores"],
            "job_script_prologue": [*PROLOGUE, *prologue],
            "worker_extra_args": ["--dashboard-address", f"{LOOPBACK}:0", *extra],
        }

    @contextmanager
    def client(self) -> Iterator[Client]:
        """The scheduler runs here. Only workers with this run's temporary certificate may join."""
        if not shutil.which(command := self.cluster_class.job_cls.submit_command.split()[0]):
            raise InputError(f"{command} is not on PATH. Use --cluster where you submit jobs.")
        scheduler = {"dashboard_address": DASHBOARD} | {
            key: self.settings[key] for key in ("host",) if key in self.settings
        }
        shared = Path(self.settings.get("shared_temp_directory", "~")).expanduser()
        answers = SimpleQueue[Exception | None]()
        with ExitStack() as stack, dask.config.set(SETTINGS), busy_port_ignored():
            keys = stack.enter_context(
                tempfile.TemporaryDirectory(prefix=".omicsweep-", dir=shared)
            )
            try:
                cluster = self.cluster_class(
                    **self.job_arguments(),
                    job_cls=_answering(self.cluster_class.job_cls, answers),
                    security=_temporary_security(Path(keys)),
                    scheduler_options=scheduler,
                    silence_logs=logging.CRITICAL,
                )
                stack.enter_context(cluster).scale(jobs=1)
                if refusal := answers.get():
                    raise refusal
            except (RuntimeError, ValueError, TypeError) as error:
                # The whole message may quote the job script, whose prologue may hold secrets.
                cause = str(error).rpartition("stderr:")[2].strip()
                raise InputError(f"The jobs cannot be started: {cause}") from None
            limits = {n: self.settings.get(n, 1) for n in ("minimum_jobs", "maximum_jobs")}
            cluster.adapt(**limits, wait_count=30)
            yield stack.enter_context(Client(cluster, set_as_default=False))


def _answering(job_class: type, answers: SimpleQueue[Exception | None]) -> type:
    """dask-jobqueue only logs a refused job, and the run would wait for it for ever."""

    class Job(job_class):
        async def start(self) -> None:
            try:
                await super().start()
                answers.put(None)
            except Exception as error:
                answers.put(error)
                await ProcessInterface.start(self)

        async def close(self) -> None:
            await super().close()
            await ProcessInterface.close(self)  # the cluster asserts this of any job still held

    return Job


def _temporary_security(folder: Path) -> Security:
    made, files = Security.temporary(), {}
    for role in ("client", "scheduler", "worker"):
        for part, text in made.get_tls_config_for_role(role).items():
            if part != "ciphers":
                name = "tls_ca_file" if part == "ca_file" else f"tls_{role}_{part}"
                files[name] = str(folder / name)
                (folder / name).write_text(text)
    return Security(require_encryption=True, **files)
