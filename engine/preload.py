"""Imported by the fork server, so that every worker starts ready."""

import gc

gc.disable()  # imports make no garbage, and looking for it takes a third of their time
try:
    import numpy as np

    from . import executor  # noqa: F401
    from .forest import SortedColumns

    # Load the compiled kernels, or on first use compile them once instead of in each worker.
    SortedColumns(np.eye(2), np.arange(2)).grow(1, seed=0).predict(np.eye(2))
finally:
    gc.freeze()  # collections in a worker then leave the shared pages alone
    gc.enable()
