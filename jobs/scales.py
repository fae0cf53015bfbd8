"""Detect a dataset's scale from as many of its rows as fit in one block."""

import numpy as np
import xarray as xr

from ..engine.scale import Scale, detect_scale
from ..storage.blocks import block_length
from ..storage.dataset import names_of, row_blocks


def scale_of(dataset: xr.Dataset) -> Scale:
    ids = names_of(dataset, "sample")
    stride = -(-len(ids) // block_length(dataset.sizes["feature"]))
    wanted = np.isin(np.arange(len(ids)), np.argsort(ids)[::stride])
    return detect_scale(np.concatenate([values[wanted[at]] for at, values in row_blocks(dataset)]))
