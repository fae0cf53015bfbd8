"""The run folder: its manifest, its lock and where everything lies (see docs/formats.md)."""

import json
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from filelock import FileLock, Timeout

from .atomic import PARTIAL, atomically
from .dataset import open_dataset, read_samples, with_annotations, write_dataset
from .errors import InputError, require_known_version
from .job_state import LOCK, require_run_or_nothing
from .locations import Location, located
from .results import Results

FORMAT_VERSION = 1


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.tables = path / "tables"
        self.analyses = path / "analyses"
        self.report = path / "report.html"

    @cached_property
    def results(self) -> Results:
        return Results(self.path / "results")

    def store(self, fingerprint: str) -> Path:
        """Where a matrix that came as a text file is kept for the workers."""
        return self.path / "data" / f"{fingerprint}.zarr"

    def relative(self, store: Location) -> Location:
        """The run's own stores move with it."""
        root = self.path.resolve()
        return (
            store.relative_to(root)
            if isinstance(store, Path) and store.is_relative_to(root)
            else store
        )

    def manifest(self) -> dict[str, Any] | None:
        """Read the manifest, or give None if a new run may start here."""
        require_run_or_nothing(self.path)
        if not (self.path / "manifest.json").exists():
            return None
        manifest = self.read("manifest")
        version = manifest.get("format_version") if isinstance(manifest, dict) else None
        if version is None:
            raise InputError(f"{self.path} is not an omicsweep run. Choose another folder.")
        require_known_version(self.path, version, FORMAT_VERSION)
        return manifest

    def write_manifest(self, manifest: dict[str, Any]) -> None:
        self.write("manifest", {"format_version": FORMAT_VERSION} | manifest, indent=2)

    def read(self, name: str, object_hook: Callable[[Any], Any] | None = None) -> Any:
        path = self.path / f"{name}.json"
        try:
            return json.loads(path.read_text("utf-8"), object_hook=object_hook)
        except (OSError, ValueError) as error:
            raise InputError(f"{path} cannot be read: {error}.") from error

    def write(self, name: str, content: Any, indent: int | None = None) -> None:
        with atomically(self.path / f"{name}.json") as scratch:
            scratch.write_text(json.dumps(content, indent=indent, default=_plain))

    def dataset(self, name: str) -> tuple[xr.Dataset, Location]:
        """Give a dataset as the run saw it, and its store."""
        store, about = self._store_of(name)
        if isinstance(store, Path) and not store.exists():
            raise InputError(
                f"{self.path} was run on {store}, which is gone. Run the sweep again with the "
                "matrix where it is now; nothing will be refitted."
            )
        dataset = open_dataset(store)
        if dataset.attrs["fingerprint"] != about["fingerprint"]:
            raise InputError(f"{store} has changed since {self.path} was run. Run it again.")
        return with_annotations(dataset, self.read("samples")[name]), store

    def values(self, name: str, samples: np.ndarray) -> pd.DataFrame:
        """Read a few samples, without a pass over the whole store."""
        store, about = self._store_of(name)
        return read_samples(store, about["fingerprint"], samples)

    def _store_of(self, name: str) -> tuple[Location, dict[str, Any]]:
        about = self.read("manifest")["datasets"][name]
        store = located(about["store"])
        return (self.path / store).resolve() if isinstance(store, Path) else store, about

    def ensure_store(self, path: Location, dataset: xr.Dataset) -> None:
        """Write the run's copy of a matrix, unless an intact one is there. Leave users' stores."""
        if path == self.store(dataset.attrs["fingerprint"]).resolve():
            try:
                open_dataset(path)
            except InputError:
                shutil.rmtree(path, ignore_errors=True)
                write_dataset(dataset, path)

    def keep_only(self, keys: Collection[str], stores: Collection[Location]) -> None:
        self.results.keep_only(keys)
        for store in self.path.glob(f"data/{'?' * 32}.zarr"):
            if store.resolve() not in stores:
                shutil.rmtree(store)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only writer. The system frees the lock however the process ends."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.path / LOCK).acquire(blocking=False)
        except Timeout:
            raise InputError(f"Another omicsweep is writing to {self.path}.") from None
        except OSError as error:
            raise InputError(f"Cannot write to {self.path}: {error.strerror}.") from error
        with lock:
            for leftover in [*self.path.glob(f"{PARTIAL}*"), *self.path.glob(f"*/{PARTIAL}*")]:
                shutil.rmtree(leftover)
            yield


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray) else str(value)
