"""Commands that write, check and run sweeps."""

import sys
from pathlib import Path
from typing import Any

import click

from .options import (
    PATH,
    READING,
    UNFINISHED,
    dataset_options,
    memory_option,
    start_early,
    worker_options,
)

DATASET = ("matrix", "samples", *READING, "label", "group", "batch", "cohort", "where")


def _dataset_entry(preset: str | None, options: dict[str, Any]) -> dict[str, Any]:
    for name, value in (("preset", preset), *((n, options[n]) for n in ("matrix", "label"))):
        if not value:
            raise click.UsageError(f"Missing option '--{name}'.")
    where: dict[str, list[str]] = {}
    for condition in options["where"]:
        column, equals, value = condition.partition("=")
        if not equals:
            raise click.UsageError(f"--where takes COLUMN=VALUE, not {condition!r}.")
        where.setdefault(column.strip(), []).append(value.strip())
    samples = options["samples"]
    rest = {key: options[key] for key in (*READING, "label", "group", "batch", "cohort")}
    rest["feature_map"] = rest["feature_map"] and str(rest["feature_map"])
    tables = samples[0] if len(samples) == 1 else samples
    return {"matrix": options["matrix"], "samples": tables, **rest, "where": where}


@click.command()
@click.option("-o", "--out", type=PATH, default="omicsweep-demo", show_default=True)
def demo(out: Path) -> None:
    """Run a whole study on simulated data."""
    start_early({})
    from ..demo import markers_found, run_demo
    from .terminal import show_run

    click.echo("SIMULATED DATA: made-up patients and taxa, with planted markers.")
    finished = run_demo(out)
    show_run(finished)
    click.echo(f"\n{markers_found(finished)}")
    sys.exit(UNFINISHED if finished.failures else 0)


@click.command()
@dataset_options
def init(preset: str, **options: Any) -> None:
    """Print a commented sweep file to edit."""
    from ..presets import sweep_text

    click.echo(sweep_text(preset, _dataset_entry(preset, options)), nl=False)


@click.command()
@click.argument("sweep", type=PATH)
@click.option("-o", "--out", type=PATH, help="A run folder, to see what is already done.")
@memory_option
def plan(sweep: Path, out: Path | None, memory_limit: str | None) -> None:
    """Check a sweep and count its work, without running it."""
    from ...engine.scheduling.cluster import local_memory
    from ..sweeps.preparation import prepare
    from .terminal import show_plan

    job = prepare(sweep, out or Path())
    job.require_memory(local_memory(None, memory_limit))
    click.echo("\n".join(job.notes), err=True)
    show_plan(job, resuming=out is not None)


@click.command()
@click.argument("sweep", type=PATH, required=False)
@dataset_options
@click.option("-o", "--out", type=PATH, required=True, help="The run folder to create or resume.")
@worker_options
@click.option("--recompute", is_flag=True, help="Replace a run made from other data or code.")
@click.option("--report/--no-report", default=True, help="Without it, write only the tables.")
def run(sweep: Path | None, preset: str, out: Path, **options: Any) -> None:
    """Run a sweep file, or a preset on one dataset."""
    dataset = {name: options.pop(name) for name in DATASET}
    if bool(sweep) == bool(preset or any(dataset.values())):
        raise click.UsageError("Give either a sweep file, or --preset, --matrix and --label.")
    from ..presets import preset_sweep

    source = sweep or preset_sweep(preset, _dataset_entry(preset, dataset))
    start_early(options)
    from ..running import runner
    from .terminal import show_run

    finished = runner.run(source, out, **options)
    show_run(finished)
    sys.exit(UNFINISHED if finished.failures else 0)


COMMANDS = [demo, init, plan, run]
