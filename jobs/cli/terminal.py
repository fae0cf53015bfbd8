"""What the commands print on standard output."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from dask.utils import format_bytes
from rich import box
from rich.console import Console
from rich.table import Table

from ...engine.scheduling.packing import count_fits, pack
from ...storage.errors import count
from ..results.runs import Run
from ..results.saved_cells import CONFIGURATION, PIPELINE, SCOPE
from ..results.verdict import verdict
from ..running.records import manifest_of, what_changed
from ..sweeps.preparation import Job

TOP = 5
MAX_ROWS = 15


def show_run(run: Run) -> None:
    for (dataset, validation), summary in run.summary.groupby(SCOPE, sort=False):
        metric = summary["tune_by"].iloc[0]
        _say(f"\n{dataset}, {validation}: {count(len(summary), 'configuration')} by mean {metric}")
        _show_ranking(summary, metric)
        for varied, table in (("ablation", run.ablations), ("zero_scheme", run.zero_schemes)):
            rows = table[(table["dataset"] == dataset) & (table["validation"] == validation)]
            _show_against_models(rows, varied, metric)
        main = run.models[
            (run.models["dataset"] == dataset) & (run.models["validation"] == validation)
        ]
        _show_findings(run, main)
    _show_across_datasets(run)
    _show_causes("warned", run.warnings)
    _show_causes("failed", run.failures)
    if run.failures:
        _say("A configuration with a failed cell has no mean. The same command retries them.")
    for scope in run.scopes:
        findings, warnings = verdict(run, scope)
        _say(f"\n{scope.dataset}, {scope.validation}: {' '.join(findings)}")
        for warning in warnings:
            _say(f"  ! {warning}")
    _say(f"\nComputed {count(run.fits.total(), 'fit')}. Tables are in {run.folder.tables}.")
    if run.folder.report.exists():
        _say(f"Report: {run.folder.report}")


def _show_ranking(summary: pd.DataFrame, metric: str) -> None:
    best = summary.dropna(subset="rank").head(TOP)
    if best.empty:
        return
    other = "accuracy" if metric == "auroc" else "auroc"
    header = ["#", "model", "ablation", "zeros", metric, "95% interval", other]
    rows = []
    for row in best.to_dict("records"):
        low, high = row[f"{metric}_low"], row[f"{metric}_high"]
        interval = "-" if np.isnan(low) else f"{low:.2f} to {high:.2f}"
        names = [row[name] for name in ("rank", "model", "ablation", "zero_scheme")]
        rows.append([*names, row[metric], interval, row[other]])
    _show_table(header, rows)
    first = best.iloc[0]
    _say(f"Always guessing the commonest class is right for {first['majority_rate']:.3f}.")
    for name in (metric, other):
        if (folds := int(first[f"{name}_folds"])) < first["n_cells"]:
            _say(f"{name} is defined on only {folds} of {first['n_cells']} folds.")


def _show_against_models(rows: pd.DataFrame, varied: str, metric: str) -> None:
    levels, models = rows[varied].unique(), rows["model"].unique()
    if len(levels) > 1:
        grid = rows.pivot(index=varied, columns="model", values=metric)
        grid = grid.reindex(index=levels[:MAX_ROWS], columns=models)
        _say(f"\n{metric} by {varied.replace('_', ' ')}")
        _show_table(["", *models], grid.itertuples())
        if len(levels) > MAX_ROWS:
            _say(f"... and {len(levels) - MAX_ROWS:,} more")


def _show_findings(run: Run, main: pd.DataFrame) -> None:
    """Say what the reference pipeline's steps counted, and how its ensembles are weighted."""
    steps = run.steps.merge(main[PIPELINE].drop_duplicates()) if len(run.steps) else run.steps
    for row in steps.to_dict("records"):
        if row["max"] and row["measure"] != "features left":
            span = f"{row['min']:,}" + f" to {row['max']:,}" * (row["max"] > row["min"])
            _say(f"{row['step']}, in each fold: {span} {row['measure']}.")
    if len(run.ensemble_weights):
        for model, members in run.ensemble_weights.merge(main[CONFIGURATION]).groupby("model"):
            weights = (f"{m} {w:.2f}" for m, w in members[["member", "weight"]].to_numpy())
            _say(f"Mean weights in {model}: {', '.join(weights)}.")


def _show_across_datasets(run: Run) -> None:
    table = run.datasets.merge(run.models[CONFIGURATION])
    if table["tested_on"].nunique() == 1 and (table["tested_on"] == table["dataset"]).all():
        return
    models, rows = table["model"].unique(), []
    for names, part in table.groupby([*SCOPE, "tested_on", "tune_by"], sort=False):
        scores = part.set_index("model")[part["tune_by"].iloc[0]].reindex(models)
        rows.append([*map(str, names), *scores])
    _say("\nAcross datasets, on the reference pipeline")
    _show_table(["dataset", "validation", "tested on", "metric", *models], rows)


def _show_causes(what: str, causes: Counter[str]) -> None:
    if causes:
        _say(f"\n{count(causes.total(), 'cell')} {what}:")
    for cause, times in causes.most_common(MAX_ROWS):
        _say(f"  {times:,} x {cause}")


def show_plan(job: Job, resuming: bool) -> None:
    plan, old = job.plan, job.folder.manifest() if resuming else None
    done = job.folder.results if resuming else ()
    everything = count_fits(pack(plan, ()))
    to_do = count_fits(pack(plan, done)) if resuming else everything
    finished = sum(cell.prediction.key in done for cell in plan.cells)
    _say(f"{count(len(plan.cells), 'cell')}, {finished:,} already done")
    _say(f"{plan.unshared_fits:,} fits before sharing, {everything.total():,} after")
    _say(f"{to_do.total():,} fits to do\n")
    if job.demand.bytes > 1e8:
        _say(f"Most memory: about {format_bytes(int(job.demand.bytes))} for {job.demand.what}\n")
    _show_table(["stage", "fits", "to do"], ([s, n, to_do[s]] for s, n in everything.items()))
    if changed := old and what_changed(old, manifest_of(job)):
        _say(f"Running needs --recompute, because this has changed: {'; '.join(changed)}.")


def show_table(table: pd.DataFrame) -> None:
    if len(table := table.dropna(axis=1, how="all")):
        small = {name: "{:.2g}".format for name in ("p", "fdr", "proportional_p") if name in table}
        shown = table.assign(**{name: table[name].map(form) for name, form in small.items()})
        _show_table(list(shown.columns), shown.itertuples(index=False))


def _show_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0))
    for name, value in zip(header, rows[0], strict=True):
        table.add_column(name, justify="left" if isinstance(value, str) else "right")
    for row in rows:
        table.add_row(*(_cell(value) for value in row))
    _console().print(table, crop=False)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return "-" if np.isnan(value) else f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _say(line: str) -> None:
    _console().print(line, soft_wrap=True)


def _console() -> Console:
    # Wide, so that a narrow window wraps lines instead of cutting numbers short.
    return Console(markup=False, emoji=False, highlight=False, width=1000)
