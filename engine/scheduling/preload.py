"""Imported by the fork server, so that every worker starts ready."""

import gc
import os

# OpenMP's threads do not survive a fork, and a worker would wait for them for ever.
os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
gc.disable()  # imports make no garbage, and looking for it takes a third of their time
try:
    import numpy as np

    from ..data import Data
    from ..models import GBM, RandomForest, XGBoost
    from ..steps.selection.mutual_info import mutual_information
    from . import executor  # noqa: F401

    # Load the compiled kernels, or on first use compile them once instead of in each worker.
    _data = Data(np.eye(4), np.array([*"abcd"]), {"label": np.arange(4) % 2})
    for _model in (RandomForest(1), GBM(1)):
        _model.predict([_model], _model.learn([_model], _data, 0), _data.values)  # pyright: ignore
    XGBoost.learn_for_tuning([XGBoost(1)], _data, 0)
    mutual_information(_data, 0)
finally:
    gc.freeze()  # collections in a worker then leave the shared pages alone
    gc.enable()
