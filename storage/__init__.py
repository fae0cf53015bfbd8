"""Bytes to objects and back: datasets, file readers and run folders."""

from typing import TYPE_CHECKING, Any

from .errors import InputError

if TYPE_CHECKING:
    from .dataset import open_dataset

__all__ = ["InputError", "open_dataset"]


def __getattr__(name: str) -> Any:
    # Importing xarray takes a second, which `--help` and the workers need not pay.
    if name == "open_dataset":
        from .dataset import open_dataset

        return open_dataset
    raise AttributeError(name)
