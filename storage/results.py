"""Saved results, found by key. One zip file holds what one task computed."""

import io
import json
import re
import zipfile
from collections.abc import Collection, Iterator, Mapping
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
        for path in sorted(folder.glob("*.zip")):
            self._files |= dict.fromkeys(_intact_keys(path), path)

    def __contains__(self, key: object) -> bool:
        return key in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __getitem__(self, key: str) -> Result:
        with zipfile.ZipFile(self._files[key]) as archive:
            result = json.loads(archive.read(f"{key}.json"))
            for member in archive.namelist():
                if member.startswith(f"{key}/"):
                    array = np.load(io.BytesIO(archive.read(member)), allow_pickle=False)
                    result[Path(member).stem] = array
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

    def log_seconds(self, seconds: Mapping[str, float]) -> None:
        self.folder.mkdir(exist_ok=True)
        with (self.folder / SECONDS).open("a") as log:
            log.write("".join(f"\n{key} {value:.6f};" for key, value in seconds.items()))

    def seconds(self) -> dict[str, float]:
        """What each key took when it was last computed. A line that was cut short is skipped."""
        text = path.read_text("latin-1") if (path := self.folder / SECONDS).exists() else ""
        return {key: float(value) for key, value in re.findall(r"(\w+) (\d+\.\d+);", text)}

    def keep_only(self, keys: Collection[str]) -> None:
        """Delete every file that holds none of `keys`."""
        wanted = {path for key, path in self._files.items() if key in keys}
        for path in set(self.folder.glob("*.zip")) - wanted:
            path.unlink()
        self._files = {key: path for key, path in self._files.items() if path in wanted}


def _intact_keys(path: Path) -> list[str]:
    """A file that is cut short or fails its checksums counts as never computed."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [] if archive.testzip() else archive.namelist()
    except (zipfile.BadZipFile, EOFError, OSError):
        return []
    return [member.removesuffix(".json") for member in members if member.endswith(".json")]
