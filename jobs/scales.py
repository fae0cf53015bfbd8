"""Detect a dataset's scale from evenly spaced samples."""

import numpy as np
import xarray as xr

from ..engine.scale import Scale, detect_scale
from ..storage.dataset import names_of, row_blocks

MAX_VALUES = 2**22


def scale_of(dataset: xr.Dataset) -> Scale:
    ids = names_of(dataset, "sample")
    stride = -(-len(ids) // max(MAX_VALUES // dataset.sizes["feature"], 1))
    wanted = np.isin(np.arange(len(ids)), np.argsort(ids)[::stride])
    return detect_scale(np.concatenate([values[wanted[at]] for at, values in row_blocks(dataset)]))
