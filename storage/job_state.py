"""How a run is getting on, for other processes to read. This imports nothing heavy."""

import fcntl
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from .atomic import PARTIAL, atomically
from .errors import InputError

LOCK, ALIVE, CANCEL, STATE, LOG = ".lock", ".alive", ".cancel", "job.json", "run.log"


def require_run_or_nothing(folder: Path) -> None:
    if not (folder / "manifest.json").exists():
        ours = (LOCK, ALIVE, CANCEL, PARTIAL) + (STATE, LOG) * (folder / ALIVE).exists()
        if folder.is_file() or any(not path.name.startswith(ours) for path in folder.glob("*")):
            raise InputError(
                f"{folder} exists and is not an omicsweep run. Choose a new or empty folder."
            )


@contextmanager
def signalling(flag: Path) -> Iterator[IO[str]]:
    """Raise a flag. The system lowers it however its holders end, so none is ever stale."""
    with flag.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        yield file


def is_raised(flag: Path) -> bool:
    for pause in (0.02, 0) if flag.exists() else ():
        with flag.open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return False
            except BlockingIOError:
                time.sleep(pause)  # it may have been another process asking
    return flag.exists()


def write_state(folder: Path, state: dict[str, Any]) -> None:
    with atomically(folder / STATE) as scratch:
        scratch.write_text(json.dumps(state))


def read_state(folder: Path) -> dict[str, Any]:
    try:
        return json.loads((folder / STATE).read_bytes())
    except (OSError, ValueError):
        raise InputError(f"There is no run in {folder}.") from None
