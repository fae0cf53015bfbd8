"""A run as Python sees it: its tables, as DataFrames."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ...engine.keys import digest
from ...storage.analyses import Analysis, read_analysis, write_analysis
from ...storage.errors import InputError
from ...storage.run_folder import RunFolder
from ...storage.table_files import write_parquet, write_tables
from ..tables import (
    comparisons,
    details,
    diagnostics,
    scores,
    stability,
    timings,
    trust,
    usefulness,
)
from .saved_cells import Configuration, read_cells, read_index
from .scopes import scopes_of

ANALYSES = ("audit", "explain", "enrich", "survival")


class Table:
    """An attribute that is built when first read."""

    def __init__(self, build: "Callable[[Run], pd.DataFrame]") -> None:
        self.build = build

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, run: "Run", owner: type) -> pd.DataFrame:
        return vars(run).setdefault(self.name, self.build(run))


def _varying(what: str) -> Table:
    return Table(
        lambda run: comparisons.varied_table(run.scopes, run.summary, run.comparisons, what)
    )


def _across_datasets(run: "Run") -> pd.DataFrame:
    external = pd.Series([cell.evaluation["external"] for cell in run.cells])
    return comparisons.datasets_table(run.summary, run.scores, external)


class Run:
    """Each table is an attribute. All derive from the saved results."""

    summary = Table(lambda run: scores.summary_table(run.scopes))
    winners = Table(lambda run: trust.winners_table(run.scopes))
    confounders = Table(lambda run: trust.confounders_table(run.scopes))
    comparisons = Table(lambda run: comparisons.comparisons_table(run.scopes))
    scores = Table(lambda run: scores.scores_table(run.cells, run.scopes))
    models = _varying("model")
    ablations = _varying("ablation")
    zero_schemes = _varying("zero_scheme")
    validations = Table(lambda run: comparisons.validations_table(run.scopes))
    datasets = Table(_across_datasets)
    per_class = Table(lambda run: details.per_class_table(run.scopes))
    calibration = Table(lambda run: usefulness.calibration_table(run.scopes))
    net_benefit = Table(lambda run: usefulness.net_benefit_table(run.scopes))
    features = Table(lambda run: details.features_table(run.cells))
    stability = Table(lambda run: stability.stability_table(run.cells))
    steps = Table(lambda run: diagnostics.steps_table(run.cells))
    attention = Table(lambda run: diagnostics.attention_table(run.cells))
    ensemble_weights = Table(lambda run: diagnostics.weights_table(run.cells))
    learning_curves = Table(lambda run: diagnostics.curves_table(run.cells))
    timings = Table(lambda run: timings.timings_table(run.folder.read("timings")))
    predictions = Table(
        lambda run: pd.concat(details.prediction_blocks(run.cells), ignore_index=True)
    )

    def __init__(self, folder: RunFolder, fits: Counter[str] | None = None) -> None:
        manifest = folder.manifest()
        if manifest is None:
            raise InputError(f"There is no run in {folder.path}.")
        self.folder, self.path = folder, folder.path
        self.manifest: dict[str, Any] = manifest
        self.fits = fits or Counter()  # by stage, what the call that gave this object computed
        self.index = read_index(folder)
        self.cells = read_cells(folder, self.index)
        self.scopes = scopes_of(self.cells)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in TABLES}

    @property
    def failures(self) -> Counter[str]:
        """The number of failed cells for each cause."""
        return Counter(cell.error for cell in self.cells if cell.status == "failed")

    @property
    def warnings(self) -> Counter[str]:
        said = (
            (cell.configuration.model, (cell.result or {}).get("warning")) for cell in self.cells
        )
        return Counter(f"{model}: {warning}" for model, warning in said if warning)

    @cached_property
    def analyses(self) -> dict[str, Analysis]:
        """What later commands found, by command, unless the sweep has since changed under it."""
        paths = (self.folder.analyses / f"{name}.zip" for name in ANALYSES)
        found = {path.stem: read_analysis(path) for path in paths if path.exists()}
        return {
            name: analysis
            for name, analysis in found.items()
            if analysis.about["results"]
            == self._digest(Configuration(*analysis.about["configuration"]))
        }

    def add_analysis(
        self, name: str, of: Configuration, about: dict[str, Any], tables: dict[str, pd.DataFrame]
    ) -> Analysis:
        """Save it, write its tables, and give it a section in the report."""
        analysis = Analysis(about | {"configuration": of, "results": self._digest(of)}, tables)
        write_analysis(analysis, self.folder.analyses / f"{name}.zip")
        vars(self).pop("analyses", None)
        write_tables(tables, self.folder.tables)
        self.write_report(redraw=False)
        return analysis

    def _digest(self, of: Configuration) -> str:
        return digest(*(cell.result_key for cell in self.cells if cell.configuration == of))

    def write_tables(self) -> None:
        write_tables(
            {n: getattr(self, n) for n in TABLES if n != "predictions"}, self.folder.tables
        )
        write_parquet(
            details.prediction_blocks(self.cells), self.folder.tables / "predictions.parquet"
        )

    def write_report(self, redraw: bool = True) -> Path:
        """Write report.html and the figures, for whatever has finished."""
        from ..report import write_report

        return write_report(self, redraw)


TABLES = [name for name, attribute in vars(Run).items() if isinstance(attribute, Table)]


def open_run(path: str | PathLike[str]) -> Run:
    """Open a finished or unfinished run. This needs neither its data nor the code that made it."""
    return Run(RunFolder(Path(path)))
