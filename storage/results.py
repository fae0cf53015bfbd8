"""Saved results, found by key. One zip file holds what one task computed."""

import io
import json
import re
import zipfile
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from .atomic import atomically

Result = dict[str, Any]  # named arrays and plain JSON values
SECONDS = "seconds.log"


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._files: dict[str, Path] = {}
        self._opened = lru_cache(1)(_open)  # a task's results are mostly read together
        for path in sorted(folder.glob("*.zip")):
            self._files |= dict.fromkeys(_intact_keys(path), path)

    def __contains__(self, key: object) -> bool:
        return key in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __getitem__(self, key: str) -> Result:
        archive, arrays = self._opened(self._files[key])
        result = json.loads(archive.read(f"{key}.json"))
        for member in arrays.get(key, ()):
            array = np.load(io.BytesIO(archive.read(member)), allow_pickle=False)
            result[member[len(key) + 1 : -len(".npy")]] = array
        return result

    def get(self, key: str) -> Result | None:
        return self[key] if key in self._files else None

    def save(self, results: Mapping[str, Result]) -> None:
        if not results:
            return
        path = self.folder / f"{min(results)}.zip"
        with atomically(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            for key, result in results.items():
                arrays = {name: v for name, v in result.items() if isinstance(v, np.ndarray)}
                plain = {name: v for name, v in result.items() if name not in arrays}
                archive.writestr(f"{key}.json", json.dumps(plain))
                for name, array in arrays.items():
                    with archive.open(f"{key}/{name}.npy", "w") as member:
                        np.save(member, array, allow_pickle=False)
        self._files |= dict.fromkeys(results, path)
        self._opened.cache_clear()

    def log_seconds(self, seconds: Mapping[str, float]) -> None:
        self.folder.mkdir(exist_ok=True)
        with (self.folder / SECONDS).open("a") as log:
            log.write("".join(f"\n{key} {value:.6f};" for key, value in seconds.items()))

    def seconds(self) -> dict[str, float]:
        """What each key took when it was last computed. A line that was cut short is skipped."""
        text = path.read_text("latin-1") if (path := self.folder / SECONDS).exists() else ""
        return {line[1]: float(line[2]) for line in re.finditer(r"(\w+) (\d+\.\d+);", text)}

    def keep_only(self, keys: Collection[str]) -> None:
        """Delete every file that holds none of `keys`."""
        wanted = {path for key, path in self._files.items() if key in keys}
        for path in set(self.folder.glob("*.zip")) - wanted:
            path.unlink()
        self._files = {key: path for key, path in self._files.items() if path in wanted}


def _open(path: Path) -> tuple[zipfile.ZipFile, dict[str, list[str]]]:
    """Give the archive, and the names of each key's arrays."""
    archive, arrays = zipfile.ZipFile(path), {}
    for member in archive.namelist():
        arrays.setdefault(member.partition("/")[0], []).append(member)
    return archive, arrays


def _intact_keys(path: Path) -> list[str]:
    """A file that is cut short or fails its checksums counts as never computed."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [] if archive.testzip() else archive.namelist()
    except (zipfile.BadZipFile, EOFError, OSError):
        return []
    return [member.removesuffix(".json") for member in members if member.endswith(".json")]
