"""A dataset in a few lines, for `import` and `info`."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import xarray as xr

from ...storage.dataset import annotations_of, names_of, write_dataset
from ...storage.errors import examples
from ...storage.locations import Location
from ..studies.sample_table import unified
from ..studies.survey import survey

MAX_CLASSES = 12


def write_and_describe(dataset: xr.Dataset, notes: list[str], out: Location) -> str:
    with ThreadPoolExecutor(1) as pool:  # both read the whole matrix
        lines = pool.submit(describe_dataset, dataset)
        write_dataset(dataset, out)
    return "\n".join([*notes, *lines.result(), f"Wrote {out}"])


def describe_dataset(dataset: xr.Dataset) -> list[str]:
    matrix = dataset["matrix"]
    scale, missing, zero = survey(dataset)
    chunks = " x ".join(f"{sizes[0]:,}" for sizes in matrix.chunks or ())
    lines = [
        f"{matrix.shape[0]:,} samples x {matrix.shape[1]:,} features",
        f"samples   {examples(names_of(dataset, 'sample'))}",
        f"features  {examples(names_of(dataset, 'feature'))}",
        f"values    {scale} scale, {missing.mean():.1%} missing, {zero:.1%} zero",
        f"store     {matrix.dtype} in chunks of {chunks}, "
        f"format {dataset.attrs['format_version']}, "
        f"fingerprint {dataset.attrs['fingerprint']}",
    ]
    candidates, others = [], []
    for name, column in annotations_of(dataset).items():
        values = Counter(unified(column))
        empty = values.pop("", 0)
        if 1 < len(values) <= min(MAX_CLASSES, values.total() / 2):
            listed = ", ".join(f"{value[:40]} {times:,}" for value, times in values.most_common())
            candidates.append(f"  {name}: {listed}" + (f"; {empty:,} missing" if empty else ""))
        else:
            others.append(name)
    lines += ["candidate labels" + ("" if candidates else ": none"), *candidates]
    return lines + [f"other annotations: {examples(others, 40)}"] * bool(others)
