"""The published pipelines. Each is a plain sweep file in this folder, without datasets."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from ...storage.errors import InputError, unknown

PRESETS = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}
HINTS = {
    "group": "patient            # never split across folds; found by itself if so named",
    "batch": "plate",
    "cohort": "study             # for the validation scheme cohort",
    "where": "{sample_type: PT}  # use only these samples",
    "label_map": "{READ: CRC, COAD: CRC}",
}


def preset_path(name: object) -> Path:
    if str(name).lower() not in PRESETS:
        raise InputError(unknown("preset", name, PRESETS))
    return PRESETS[str(name).lower()]


def sweep_text(preset: str, dataset: Mapping[str, Any]) -> str:
    """Write out a preset for one dataset, with its comments, for a user to edit."""
    name = Path(dataset["matrix"]).name.partition(".")[0]
    if name == "matrix":
        name = Path(dataset["matrix"]).resolve().parent.name or name
    # JSON is YAML, and its quoting keeps any name as text.
    lines = ["datasets:", f"  {json.dumps(name, ensure_ascii=False)}:"]
    lines += [f"    {k}: {json.dumps(v, ensure_ascii=False)}" for k, v in dataset.items() if v]
    lines += [f"    # {key}: {hint}" for key, hint in HINTS.items() if not dataset.get(key)]
    title, _, body = preset_path(preset).read_text("utf-8").partition("\n")
    if dataset.get("cohort"):
        body = body.replace("\n\nseeds:", "\n  - {scheme: cohort}\n\nseeds:")
    return "\n".join([title, "# Paths are relative to this file.", "", *lines, body])


def preset_sweep(preset: str, dataset: Mapping[str, Any]) -> dict[str, Any]:
    """The sweep that `sweep_text` describes, with the preset's keys left to the preset."""
    written = YAML(typ="safe").load(sweep_text(preset, dataset))
    return {"preset": preset} | {key: written[key] for key in ("datasets", "validation")}
