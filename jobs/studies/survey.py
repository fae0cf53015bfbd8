"""One pass over a dataset, for its scale, its gaps and its zeros."""

from typing import NamedTuple

import numpy as np
import xarray as xr

from ...engine.scale import Scale, detect_scale
from ...storage.dataset import names_of, row_blocks

MAX_VALUES = 2**22  # that the scale is detected from, in evenly spaced samples


class Survey(NamedTuple):
    scale: Scale
    missing: np.ndarray  # each sample's share
    zero: float


def survey(dataset: xr.Dataset) -> Survey:
    ids, width = names_of(dataset, "sample"), dataset.sizes["feature"]
    stride = -(-len(ids) // max(MAX_VALUES // width, 1))
    wanted = np.isin(np.arange(len(ids)), np.argsort(ids)[::stride])
    spaced, missing, zeros = [], [], 0
    for rows, values in row_blocks(dataset):
        spaced.append(values[wanted[rows]])
        missing.append(np.count_nonzero(np.isnan(values), axis=1) / width)
        zeros += int(np.count_nonzero(values == 0))
    scale = detect_scale(np.concatenate(spaced))
    return Survey(scale, np.concatenate(missing), zeros / (len(ids) * width))
