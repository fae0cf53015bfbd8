"""The process that local workers are forked from. It imports the libraries once for all of them.

This module imports nothing heavy, so a command can start it while its own imports still load.
"""

import multiprocessing
import os
import signal

METHOD = "forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn"


def start() -> None:
    if METHOD != "forkserver":
        return
    from multiprocessing import forkserver, resource_tracker

    forkserver.set_forkserver_preload([f"{__package__}.preload"])
    resource_tracker.ensure_running()
    # Ctrl-C reaches the whole process group. Workers inherit this mask, so only the client acts.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        # glibc would keep freed blocks apart for each thread, which doubles a worker's size.
        os.environ.setdefault("MALLOC_ARENA_MAX", "1")
        forkserver.ensure_running()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
