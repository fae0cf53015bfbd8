"""`predict`: classify the samples of a file or store with a saved model."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from ...storage.atomic import atomically
from ...storage.blocks import block_slices
from ...storage.dataset import annotations_of, names_of, require_unused
from ...storage.errors import InputError
from ...storage.importing import ImportOptions, load_dataset
from ...storage.locations import located
from ...storage.table_files import spreadsheet_safe
from ..running.progress import Progress
from .saved_model import SavedModel

PathLike = str | os.PathLike[str]
SEPARATORS = {".csv": ",", ".tsv": "\t", ".json": ""}


def predict(
    model: SavedModel,
    matrix: PathLike,
    out: PathLike,
    *,
    samples: Sequence[PathLike] = (),
    reading: ImportOptions | None = None,
    overwrite: bool = False,
    quiet: bool = False,
) -> Counter[str]:
    """Write a row for each sample to `out`, a block at a time. Give the size of each class."""
    out = Path(out)
    if out.suffix.lower() not in SEPARATORS:
        raise InputError(f"{out} should end in .csv, .tsv or .json.")
    if not overwrite or out.is_dir():
        require_unused(out, "Choose another name, or for a file add --overwrite.")
    reading = replace(reading or ImportOptions(), features=frozenset(model.feature_names_in_))
    dataset, notes = load_dataset(located(matrix), list(map(Path, samples)), reading)
    ids, features = (names_of(dataset, axis) for axis in ("sample", "feature"))

    @lru_cache(1)  # the checks and the prediction of a small file read one block
    def read(start: int, stop: int) -> np.ndarray:
        return dataset["matrix"].variable[start:stop].compute(scheduler="synchronous").values

    columns, progress, sizes = annotations_of(dataset), Progress(quiet), Counter[str]()
    blocks = model.in_blocks(
        lambda rows: read(rows.start, rows.stop), ids, features, columns, notes
    )
    progress.say(*notes)

    def tables() -> Iterator[pd.DataFrame]:
        parts = block_slices(len(ids), model.n_features_in_)
        with progress.bar(f"{len(ids):,} samples", len(parts)) as advance:
            for rows, p in zip(parts, blocks, strict=True):
                best = {"predicted": model.classes_[p.argmax(axis=1)], "confidence": p.max(axis=1)}
                each = {
                    f"p_{name}": column for name, column in zip(model.classes_, p.T, strict=True)
                }
                sizes.update(best["predicted"])
                yield pd.DataFrame({"sample": ids[rows]} | best | each)
                advance()

    _write(tables(), out)
    return sizes


def _write(tables: Iterator[pd.DataFrame], out: Path) -> None:
    separator = SEPARATORS[out.suffix.lower()]
    with atomically(out) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        for block, table in enumerate(tables):
            if separator:
                spreadsheet_safe(table).to_csv(file, sep=separator, header=not block, index=False)
            else:
                records = ",\n".join(map(json.dumps, table.to_dict("records")))
                file.write(f"{',' if block else '['}\n{records}")
        file.write("" if separator else "\n]\n")
