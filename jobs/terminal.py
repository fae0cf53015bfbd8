"""What the commands print on standard output."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table

from ..engine.tasks import count_fits, pack
from ..storage.errors import count
from .preparation import Job
from .records import manifest_of, what_changed
from .runs import TABLES, Run
from .saved_cells import SCOPE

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
    warnings = run.scores[run.scores["warning"].fillna("") != ""]
    _show_causes("warned", Counter(warnings["model"] + ": " + warnings["warning"]))
    _show_causes("failed", run.failures)
    if run.failures:
        _say("A configuration with a failed cell has no mean. The same command retries them.")
    _say(f"\nComputed {count(run.fits.total(), 'fit')}. Tables are in {run.path / 'tables'}:")
    _say(f"  {', '.join(TABLES)}")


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


def _show_causes(what: str, causes: Counter[str]) -> None:
    if causes:
        _say(f"\n{count(causes.total(), 'cell')} {what}:")
    for cause, times in causes.most_common(MAX_ROWS):
        _say(f"  {times:,} x {cause}")


def show_plan(job: Job, resuming: bool) -> None:
    plan, old = job.plan, job.folder.manifest() if resuming else None
    done = job.folder.results if resuming else ()
    everything, to_do = count_fits(pack(plan, ())), count_fits(pack(plan, done))
    finished = sum(cell.prediction.key in done for cell in plan.cells)
    _say(f"{count(len(plan.cells), 'cell')}, {finished:,} already done")
    _say(f"{plan.unshared_fits:,} fits before sharing, {everything.total():,} after")
    _say(f"{to_do.total():,} fits to do\n")
    _show_table(["stage", "fits", "to do"], ([s, n, to_do[s]] for s, n in everything.items()))
    if changed := old and what_changed(old, manifest_of(job)):
        _say(f"Running needs --recompute, because this has changed: {'; '.join(changed)}.")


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
