"""A store lies on this disk, or at a URL that fsspec knows, such as s3://bucket/name.zarr."""

import re
from os import PathLike, fspath
from pathlib import Path

from .errors import InputError

Location = Path | str  # a string is a URL


def located(text: str | PathLike[str]) -> Location:
    if not re.match(r"[a-z][a-z0-9+]+://", url := fspath(text)):
        return Path(text)
    if re.match(r"[^/]+//[^/]*(@|:.*@)", url) or "?" in url:
        raise InputError(
            "A store's address must hold no credentials, since the run records it. Put them in the "
            "environment, such as AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    return url.rstrip("/")
