"""A run as Python sees it: its tables, as DataFrames."""

from collections import Counter
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ..storage.errors import InputError
from ..storage.run_folder import RunFolder
from ..storage.table_files import write_table
from .saved_cells import read_cells
from .tables.comparisons import comparison_table, datasets_table
from .tables.details import features_table, per_class_table, predictions_table
from .tables.diagnostics import attention_table, curves_table, steps_table, weights_table
from .tables.scores import scores_table, summary_table

TABLES = (
    "summary",
    "scores",
    "models",
    "ablations",
    "zero_schemes",
    "datasets",
    "per_class",
    "features",
    "steps",
    "attention",
    "ensemble_weights",
    "learning_curves",
    "predictions",
)


class Run:
    """Each table is an attribute, built from the saved results when first read."""

    def __init__(self, folder: RunFolder, fits: Counter[str] | None = None) -> None:
        manifest = folder.manifest()
        if manifest is None:
            raise InputError(f"There is no run in {folder.path}.")
        self.path = folder.path
        self.manifest: dict[str, Any] = manifest
        self.fits = fits or Counter()  # by stage, what the call that gave this object computed
        self._folder, self._cells = folder, read_cells(folder)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in TABLES}

    @property
    def failures(self) -> Counter[str]:
        """The number of failed cells for each cause."""
        return Counter(cell.error for cell in self._cells if cell.status == "failed")

    @cached_property
    def scores(self) -> pd.DataFrame:
        return scores_table(self._cells)

    @cached_property
    def summary(self) -> pd.DataFrame:
        splits = {(c.key["dataset"], c.key["validation"]): c.split for c in self._cells}
        return summary_table(self.scores, splits)

    @cached_property
    def datasets(self) -> pd.DataFrame:
        external = pd.Series([cell.split["external"] for cell in self._cells])
        return datasets_table(self.summary, self.scores, external)

    @cached_property
    def steps(self) -> pd.DataFrame:
        return steps_table(self._cells)

    @cached_property
    def attention(self) -> pd.DataFrame:
        return attention_table(self._cells)

    @cached_property
    def ensemble_weights(self) -> pd.DataFrame:
        return weights_table(self._cells)

    @cached_property
    def learning_curves(self) -> pd.DataFrame:
        return curves_table(self._cells)

    @cached_property
    def models(self) -> pd.DataFrame:
        return comparison_table(self.summary, self.scores, "model")

    @cached_property
    def ablations(self) -> pd.DataFrame:
        return comparison_table(self.summary, self.scores, "ablation")

    @cached_property
    def zero_schemes(self) -> pd.DataFrame:
        return comparison_table(self.summary, self.scores, "zero_scheme")

    @cached_property
    def per_class(self) -> pd.DataFrame:
        return per_class_table(self._cells)

    @cached_property
    def features(self) -> pd.DataFrame:
        return features_table(self._cells)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return predictions_table(self._cells)

    def write_tables(self) -> None:
        for name, table in self.tables.items():
            suffix = "parquet" if name == "predictions" else "csv"
            write_table(table, self._folder.tables / f"{name}.{suffix}")


def open_run(path: str | PathLike[str]) -> Run:
    """Open a finished or unfinished run. This needs neither its data nor the code that made it."""
    return Run(RunFolder(Path(path)))
