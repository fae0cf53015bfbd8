"""A saved model: JSON whose arrays lie beside it in one zip file (see docs/formats.md)."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from .atomic import atomically
from .errors import InputError, require_known_version
from .readers.text import require_modest_expansion

FORMAT_VERSION = 1
MEMBER = "$member"


def write_model_file(content: dict[str, Any], path: Path) -> None:
    with atomically(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:

        def set_aside(value: Any) -> Any:
            if not isinstance(value, np.ndarray):
                return value.item() if isinstance(value, np.generic) else str(value)
            name = f"arrays/{len(archive.filelist)}.npy"
            with archive.open(name, "w", force_zip64=True) as member:
                np.save(member, value, allow_pickle=False)
            return {MEMBER: name}

        text = json.dumps({"format_version": FORMAT_VERSION} | content, default=set_aside, indent=1)
        archive.writestr("model.json", text)


def read_model_file(path: Path) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.filelist)
            require_modest_expansion(path, size, path.stat().st_size)

            def fetch(entry: dict[str, Any]) -> Any:
                if entry.keys() != {MEMBER}:
                    return entry
                return np.load(io.BytesIO(archive.read(entry[MEMBER])), allow_pickle=False)

            content = json.loads(archive.read("model.json"), object_hook=fetch)
        require_known_version(path, content["format_version"], FORMAT_VERSION)
    except InputError:
        raise
    except (OSError, zipfile.BadZipFile, KeyError, ValueError, TypeError, RecursionError) as error:
        raise InputError(
            f"{path} is not a readable omicsweep model ({error}). Make one with `omicsweep fit`."
        ) from error
    return content
