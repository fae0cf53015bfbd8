"""Start a run that outlives its terminal, ask how it is doing, and stop it."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

from ...storage.errors import InputError
from ...storage.job_state import (
    ALIVE,
    CANCEL,
    LOG,
    STATE,
    is_raised,
    read_state,
    require_run_or_nothing,
    signalling,
    write_state,
)

ACTIVE = ("starting", "running", "reporting")
CHECK_SECONDS = 5  # how long `submit` waits to see the input accepted
POLL_SECONDS = 0.1


def submit(arguments: Sequence[str], out: Path) -> None:
    """Start `omicsweep run` with `arguments`. Input that is refused at once leaves no trace."""
    require_run_or_nothing(out)
    if is_raised(out / ALIVE):
        raise InputError(f"Another omicsweep is writing to {out}.")
    is_new, earlier = not out.exists(), (out / STATE).exists() and read_state(out)
    out.mkdir(parents=True, exist_ok=True)
    with signalling(out / ALIVE) as alive, (out / LOG).open("a") as log:
        write_state(out, {"state": "starting", "cells": None, "done": 0, "failed": 0})
        start = log.tell()
        job = subprocess.Popen(
            [sys.executable, "-P", "-m", "omicsweep.jobs.cli", "run", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[alive.fileno()],  # it is alive from its first moment
            start_new_session=True,
        )
    deadline = time.monotonic() + CHECK_SECONDS
    while (
        job.poll() is None
        and time.monotonic() < deadline
        and read_state(out)["state"] == "starting"
    ):
        time.sleep(POLL_SECONDS)
    if job.returncode and read_state(out)["state"] == "starting":
        said = (out / LOG).read_bytes()[start:].decode(errors="replace")
        if earlier:
            write_state(out, earlier)
        for name in () if earlier else (STATE, LOG, ALIVE):
            (out / name).unlink()
        if is_new:
            out.rmdir()
        raise InputError(said.rpartition("Error: ")[2].strip())


def status(run: str | os.PathLike[str]) -> dict[str, Any]:
    """Give the job's `state`, its `cells`, those `done` and `failed`, and more while it runs."""
    folder = Path(run)
    is_alive = is_raised(folder / ALIVE)
    state = {"seconds_left": None, "dashboard": None} | read_state(folder)
    if state["state"] in ACTIVE and not is_alive and not is_raised(folder / ALIVE):
        log = (folder / LOG).read_text(errors="replace") if (folder / LOG).exists() else ""
        last = log.strip().rpartition("\n")[2]
        state |= {"state": "dead", "seconds_left": None, "dashboard": None}
        state |= {"error": last.removeprefix("Error: ")} if last.startswith("Error: ") else {}
    return state


def cancel(run: str | os.PathLike[str]) -> dict[str, Any]:
    """Wait until the job has stopped, and give its status. The same sweep then resumes it."""
    folder = Path(run)
    if status(folder)["state"] in ACTIVE:
        with signalling(folder / CANCEL):
            while is_raised(folder / ALIVE):
                time.sleep(POLL_SECONDS)
    return status(folder)


def describe(state: dict[str, Any]) -> str:
    line = state["state"]
    if state["cells"] is not None:
        line += f": {state['done']:,} of {state['cells']:,} cells done, {state['failed']:,} failed"
    if state["seconds_left"] is not None:
        line += f"; about {timedelta(seconds=state['seconds_left'])} left"
    parts = [f"{line}.", state.get("error")]
    if state["dashboard"]:
        parts.append(f"Dashboard: {state['dashboard']}")
    if state["state"] not in (*ACTIVE, "done"):
        parts.append("The same sweep continues from there.")
    return " ".join(filter(None, parts))
