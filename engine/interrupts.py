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

    is_ours = threading.current_thread() is threading.main_thread()
    is_ours &= signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if is_ours:
        signal.signal(signal.SIGINT, lambda *_: came.set())
    try:
        yield check
        check()
    finally:
        if is_ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
