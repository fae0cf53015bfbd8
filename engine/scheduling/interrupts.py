"""Ctrl-C at a safe moment."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def deferred_interrupts() -> Iterator[Callable[[], None]]:
    """Yield a function that raises the `KeyboardInterrupt`, if one has come.

    Raised at once, it may land in the destructor of a Dask future, where Python discards it.
    """
    came = threading.Event()

    def check() -> None:
        if came.is_set():
            raise KeyboardInterrupt

    kinds = (signal.SIGINT, signal.SIGTERM) * (
        threading.current_thread() is threading.main_thread()
    )
    ours = [kind for kind in kinds if signal.getsignal(kind) is signal.default_int_handler]
    for kind in ours:
        signal.signal(kind, lambda *_: came.set())
    try:
        yield check
        check()
    finally:
        for kind in ours:
            signal.signal(kind, signal.default_int_handler)
