"""A dataset in a few lines, for `import` and `info`."""

from collections import Counter

import numpy as np
import xarray as xr

from ..storage.dataset import annotations_of, names_of, row_blocks
from ..storage.errors import examples
from .sample_table import unified
from .scales import scale_of

MAX_CLASSES = 12


def describe_dataset(dataset: xr.Dataset) -> list[str]:
    matrix = dataset["matrix"]
    missing, zero = np.sum(
        [(np.isnan(values).sum(), (values == 0).sum()) for _, values in row_blocks(dataset)], axis=0
    )
    chunks = " x ".join(f"{sizes[0]:,}" for sizes in matrix.chunks or ())
    lines = [
        f"{matrix.shape[0]:,} samples x {matrix.shape[1]:,} features",
        f"samples   {examples(names_of(dataset, 'sample'))}",
        f"features  {examples(names_of(dataset, 'feature'))}",
        f"values    {scale_of(dataset)} scale, {missing / matrix.size:.1%} missing, "
        f"{zero / matrix.size:.1%} zero",
        f"store     {matrix.dtype} in chunks of {chunks}, "
        f"format {dataset.attrs['format_version']}, "
        f"fingerprint {dataset.attrs['fingerprint']}",
    ]
    annotations = annotations_of(dataset)
    if annotations:
        lines.append("annotations")
    for name, column in annotations.items():
        values = Counter(unified(column))
        empty = values.pop("", 0)
        listed = ", ".join(f"{value} {times:,}" for value, times in values.most_common())
        content = listed if 0 < len(values) <= MAX_CLASSES else f"{len(values):,} different values"
        lines.append(f"  {name}: {content}" + (f"; {empty:,} missing" if empty else ""))
    return lines
