"""The dataset: a matrix with its sample annotations, and its zarr store (see docs/formats.md)."""

import hashlib
import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import dask.config
import numpy as np
import pandas as pd
import xarray as xr
import zarr
from fsspec import filesystem, url_to_fs
from zarr.codecs import BloscCodec

from .atomic import PARTIAL, atomically
from .blocks import block_length, block_slices
from .errors import InputError, examples, require_known_version
from .locations import Location, located

FORMAT_VERSION = 1

DIMENSIONS = {
    "matrix": ("sample", "feature"),  # float32 or float64; NaN is missing
    "annotations": ("sample", "annotation"),  # text; empty is missing
    "sample": ("sample",),  # unique ids
    "feature": ("feature",),  # unique names
    "annotation": ("annotation",),  # unique column names of the sample table
}

Annotations = dict[str, np.ndarray]


def make_dataset(
    matrix: Any,
    samples: Sequence[str] | np.ndarray,
    features: Sequence[str] | np.ndarray,
    annotations: Mapping[str, Any],
) -> xr.Dataset:
    """Build a dataset from a NumPy or Dask `matrix` of samples x features."""
    names = zip(DIMENSIONS["matrix"], (samples, features), strict=True)
    coordinates = {axis: np.array([str(name) for name in own], object) for axis, own in names}
    dataset = xr.Dataset({"matrix": (DIMENSIONS["matrix"], matrix)}, coordinates)
    dataset = with_annotations(dataset, annotations)
    return dataset.assign_attrs(format_version=FORMAT_VERSION, fingerprint=fingerprint(dataset))


def with_annotations(dataset: xr.Dataset, annotations: Mapping[str, Any]) -> xr.Dataset:
    table = np.empty((dataset.sizes["sample"], len(annotations)), object)
    for column, values in enumerate(annotations.values()):
        table[:, column] = [str(value) for value in values]
    bare = dataset.drop_dims("annotation", errors="ignore")
    named = bare.assign_coords(annotation=np.array([str(name) for name in annotations], object))
    return named.assign(annotations=(DIMENSIONS["annotations"], table))


def names_of(dataset: xr.Dataset, axis: str) -> np.ndarray:
    return np.array(dataset[axis].values.tolist(), object)


def annotations_of(dataset: xr.Dataset) -> Annotations:
    table = dataset["annotations"].values.astype(object)
    return dict(zip(names_of(dataset, "annotation"), table.T, strict=True))


def row_blocks(dataset: xr.Dataset) -> Iterator[tuple[slice, np.ndarray]]:
    """Read each block while the caller works on the one before."""
    matrix = dataset["matrix"].variable

    def read(rows: slice) -> tuple[slice, np.ndarray]:
        return rows, matrix[rows].compute(scheduler="synchronous").values

    first, *rest = block_slices(*matrix.shape)
    with ThreadPoolExecutor(1) as pool:
        block = read(first)
        for rows in rest:
            upcoming = pool.submit(read, rows)
            yield block
            block = upcoming.result()
        yield block


def fingerprint(dataset: xr.Dataset) -> str:
    """Hash the ids, the feature names and the values, however they are chunked."""
    names = [names_of(dataset, axis).tolist() for axis in DIMENSIONS["matrix"]]
    digest = hashlib.sha256(json.dumps(names).encode())
    for _, block in row_blocks(dataset):
        digest.update(np.ascontiguousarray(block).data)
    return digest.hexdigest()[:32]


def require_unused(path: Location, remedy: str = "Remove it, or choose another name.") -> None:
    with _errors_as_input(f"{path} cannot be reached"):
        files, root = url_to_fs(str(path)) if isinstance(path, str) else (None, "")
        exists = files.exists(root) if files else Path(path).exists()
    if exists:
        raise InputError(f"{path} already exists. {remedy}")


def write_dataset(
    dataset: xr.Dataset, path: Location, chunks: tuple[int, int] | None = None
) -> None:
    require_unused(path)
    if isinstance(path, str):
        return _upload(dataset, path)
    n_samples, n_features = dataset["matrix"].shape
    chunks = chunks or (min(n_samples, block_length(n_features)), n_features)
    chunked = dataset.drop_encoding()
    chunked["matrix"] = chunked["matrix"].chunk(sample=chunks[0], feature=chunks[1])
    # Each thread holds a block, so their number bounds the memory.
    with atomically(path) as scratch, dask.config.set(scheduler="threads", num_workers=2):
        # With every chunk written, one that is absent is known to be lost.
        chunked.to_zarr(
            scratch,
            consolidated=False,
            zarr_format=3,
            write_empty_chunks=True,
            encoding={"matrix": {"compressors": [BloscCodec(cname="lz4", shuffle="noshuffle")]}},
        )


def _upload(dataset: xr.Dataset, url: str) -> None:
    """Object stores cannot rename. The root's metadata goes last, so a part never opens."""
    files, root = url_to_fs(url, auto_mkdir=True) if url.startswith("file:") else url_to_fs(url)
    with tempfile.TemporaryDirectory() as folder:
        write_dataset(dataset, local := Path(folder, "store"))
        paths = [path for path in local.glob("*/**/*") if path.is_file()]
        with _errors_as_input(f"{url} cannot be written"):
            for batch in (paths, [local / "zarr.json"]):
                files.put([*map(str, batch)], [f"{root}/{p.relative_to(local)}" for p in batch])


def open_dataset(path: str | PathLike[str]) -> xr.Dataset:
    """Open a store. The values are in `dataset["matrix"]`, a Dask array of samples x features."""
    store = located(path)
    if isinstance(store, Path) and store.resolve().parent.name.startswith(PARTIAL):
        raise InputError(f"{store} is what an interrupted import left. Import the data again.")
    remedy = " Make one with `omicsweep import`."
    with _errors_as_input(f"{store} is not a readable omicsweep store", remedy):
        _checked_group(store)
        dataset = xr.open_zarr(store, consolidated=False)
        dataset["annotations"].load(scheduler="synchronous")
        if fingerprint(dataset) != dataset.attrs["fingerprint"]:
            raise InputError(
                f"{store}: the values were changed after the import. Import them again."
            )
    return dataset


def read_samples(store: Location, stated: str, samples: np.ndarray) -> pd.DataFrame:
    with _errors_as_input(f"{store} cannot be read"):
        group = _checked_group(store)
        if group.attrs["fingerprint"] != stated:
            raise ValueError("it holds other values")
        arrays: Any = dict(group.arrays())
        ids, features = (pd.Index(arrays[axis][:].tolist()) for axis in DIMENSIONS["matrix"])
        values = arrays["matrix"].oindex[ids.get_indexer(pd.Index(samples)), :]
    return pd.DataFrame(values, samples, features)


@contextmanager
def _errors_as_input(problem: str, remedy: str = "") -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # each file system has its own
        raise InputError(f"{problem} ({error}).{remedy}") from error


def _checked_group(store: Location) -> zarr.Group:
    group = zarr.open_group(store, mode="r", zarr_format=3)
    require_known_version(store, group.attrs["format_version"], FORMAT_VERSION)
    arrays = dict(group.arrays())
    if absent := DIMENSIONS.keys() - arrays.keys():
        raise InputError(f"{store} lacks {examples(sorted(absent))}. Import the data again.")
    files, root = (
        url_to_fs(store) if isinstance(store, str) else (filesystem("file"), store.resolve())
    )
    present = set(files.find(str(root)))
    for name, array in arrays.items():
        # zarr would silently read a lost chunk as the fill value.
        for index in np.ndindex(array.cdata_shape if array.size else (0,)):
            if (
                f"{root}/{(chunk := f'{name}/' + array.metadata.encode_chunk_key(index))}"
                not in present
            ):
                raise InputError(f"{store}: the chunk {chunk} is missing. Import the data again.")
    return group
