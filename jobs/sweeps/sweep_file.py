"""Read a sweep, and lay it over its preset."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from ...storage.errors import InputError
from ..presets import preset_path
from .schema import Sweep, check_sweep

MAX_BYTES = 250_000
MAX_ENTRIES = 200_000  # with aliases written out
MAX_DEPTH = 20

SweepSource = str | PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class SweepFile:
    sweep: Sweep
    folder: Path  # what relative paths start from
    from_preset: frozenset[str]  # the keys that the user did not give

    def locate(self, path: Path) -> Path:
        return self.folder / path.expanduser()


def read_sweep(source: SweepSource) -> SweepFile:
    if isinstance(source, Mapping):
        content, folder = dict(source), Path()
    else:
        content, folder = read_yaml(Path(source)), Path(source).parent
    _refuse_oversized(content)
    preset = read_yaml(preset_path(content["preset"])) if content.get("preset") else {}
    content = {key: value for key, value in content.items() if value is not None}
    return SweepFile(check_sweep(preset | content), folder, frozenset(preset.keys() - content))


def read_yaml(path: Path, what: str = "sweep file") -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES:,} bytes, too long for a {what}.")
        content = YAML(typ="safe").load(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or error
        raise InputError(f"{path}{place} is not valid YAML: {problem}") from error
    except RecursionError:
        raise InputError(f"{path} nests deeper than {MAX_DEPTH} levels.") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} is not a {what}: that is YAML with keys, as the manual shows.")
    return content


def _refuse_oversized(content: Any) -> None:
    level, entries = [content], 0
    for _ in range(MAX_DEPTH):
        containers = [item for item in level if isinstance(item, dict | list)]
        entries += sum(len(item) for item in containers)
        if entries > MAX_ENTRIES:
            raise InputError(f"The sweep has over {MAX_ENTRIES:,} entries.")
        level = [
            v for item in containers for v in (item.values() if isinstance(item, dict) else item)
        ]
    if level:
        raise InputError(f"The sweep nests deeper than {MAX_DEPTH} levels.")
