"""The command line. Each command imports what it needs, so that `--help` is instant."""

import atexit
import gc
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ..engine import forkserver
from ..storage.errors import InputError

UNFINISHED, BAD_INPUT, INTERRUPTED = 1, 2, 130
RESUME = "What was done is saved, and the same command continues from there."
PATH = click.Path(path_type=Path)
Command = Callable[..., None]


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            message, status = f"Error: {error}", BAD_INPUT
        except BrokenPipeError:
            raise
        except OSError as error:
            message, status = f"Error: {error}.", UNFINISHED
        except KeyboardInterrupt:
            message, status = "Interrupted.", INTERRUPTED
        if status != BAD_INPUT and ctx.invoked_subcommand in ("run", "demo"):
            message += f" {RESUME}"
        click.echo(message, err=True)
        ctx.exit(status)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="omicsweep")
def main() -> None:
    """Find which way of classifying an omics matrix really works.

    Exit status: 0 done, 1 some cells failed, 2 bad input.
    """
    # Searching the libraries' objects for garbage would add two seconds to start-up and exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


memory_option = click.option("--memory-limit", metavar="SIZE", help="For each worker, such as 4GB.")
store_option = click.option(
    "-o", "--out", type=PATH, required=True, help="The store to create: NAME.zarr."
)
RANKS = ["kingdom", "phylum", "class", "order", "family", "genus", "species", "strain"]
READING = ("samples_in", "id_column", "feature_map", "rank")


def with_options(command: Command, *options: Callable[[Command], Command]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def reading_options(command: Command) -> Command:
    return with_options(
        command,
        click.option(
            "--samples-in",
            type=click.Choice(["rows", "columns"], case_sensitive=False),
            help="Where the matrix has its samples, if matching the ids cannot tell.",
        ),
        click.option("--id-column", metavar="COLUMN", help="The ids, if matching cannot tell."),
        click.option(
            "--feature-map", type=PATH, help="A table from feature ids to symbols or taxa."
        ),
        click.option(
            "--rank", type=click.Choice(RANKS, case_sensitive=False), help="Sum taxa to it."
        ),
    )


def dataset_options(command: Command) -> Command:
    return with_options(
        command,
        click.option("--preset", help="A published pipeline: microaibiome, xgb-bif or micro-ai."),
        click.option("--matrix", metavar="PATH", help="A matrix file, or a .zarr store."),
        click.option("--samples", metavar="PATH", multiple=True, help="The sample table."),
        click.option("--label", metavar="COLUMN", help="The classes to predict."),
        click.option("--group", metavar="COLUMN", help="Never split across folds; or none."),
        click.option("--batch", metavar="COLUMN", help="The technical batch."),
        click.option("--cohort", metavar="COLUMN", help="Also validate by leaving each one out."),
        click.option(
            "--where",
            metavar="COLUMN=VALUE",
            multiple=True,
            help="Use only these samples. Repeat it for more values or columns.",
        ),
        reading_options,
    )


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


@main.command()
@click.option("-o", "--out", type=PATH, default="omicsweep-demo", show_default=True)
def demo(out: Path) -> None:
    """Run a whole study on simulated data."""
    forkserver.start()
    from .demo import markers_found, run_demo
    from .terminal import show_run

    click.echo("SIMULATED DATA: made-up patients and taxa, with planted markers.")
    finished = run_demo(out)
    show_run(finished)
    click.echo(f"\n{markers_found(finished)}")
    sys.exit(UNFINISHED if finished.failures else 0)


@main.command("import")
@click.argument("matrix", type=PATH)
@click.option("--samples", type=PATH, multiple=True, help="A sample table, joined by id.")
@reading_options
@store_option
def import_(matrix: Path, samples: tuple[Path, ...], out: Path, **reading: Any) -> None:
    """Turn a matrix file into a chunked store."""
    from ..storage.dataset import require_unused
    from ..storage.importing import ImportOptions, load_dataset
    from .dataset_info import write_and_describe

    require_unused(out)
    click.echo(write_and_describe(*load_dataset(matrix, samples, ImportOptions(**reading)), out))


@main.command()
@click.argument("accession")
@click.option("--platform", metavar="GPL", help="Which one, if the series has several.")
@click.option("--file", metavar="NAME", help="The supplementary file that holds the values.")
@click.option("--keep-ids", is_flag=True, help="Keep probe ids instead of the platform's symbols.")
@click.option(
    "--mirror", metavar="URL", envvar="OMICSWEEP_GEO_MIRROR", help="Instead of NCBI's /geo."
)
@reading_options
@store_option
def fetch(accession: str, mirror: str | None, out: Path, **options: Any) -> None:
    """Download a GEO series, such as GSE2034, into a store."""
    from ..storage.dataset import require_unused
    from ..storage.geo_download import NCBI, Geo
    from ..storage.importing import ImportOptions
    from .dataset_info import write_and_describe
    from .progress import Progress

    require_unused(out)
    reading = ImportOptions(**{name: options.pop(name) for name in READING})
    with tempfile.TemporaryDirectory() as folder, Progress(quiet=False).downloads() as progress:
        fetched = Geo(mirror or NCBI, Path(folder), progress).fetch(
            accession, options=reading, **options
        )
    click.echo(write_and_describe(*fetched, out))


@main.command()
@click.argument("store", type=PATH)
def info(store: Path) -> None:
    """Check a store and describe it."""
    from ..storage.dataset import open_dataset
    from .dataset_info import describe_dataset

    click.echo("\n".join(describe_dataset(open_dataset(store))))


@main.command()
@dataset_options
def init(preset: str, **options: Any) -> None:
    """Print a commented sweep file to edit."""
    from .presets import sweep_text

    click.echo(sweep_text(preset, _dataset_entry(preset, options)), nl=False)


@main.command()
@click.argument("sweep", type=PATH)
@click.option("-o", "--out", type=PATH, help="A run folder, to see what is already done.")
@memory_option
def plan(sweep: Path, out: Path | None, memory_limit: str | None) -> None:
    """Check a sweep and count its work, without running it."""
    from ..engine.cluster import local_memory
    from .preparation import prepare
    from .terminal import show_plan

    job = prepare(sweep, out or Path())
    job.require_memory(local_memory(None, memory_limit))
    click.echo("\n".join(job.notes), err=True)
    show_plan(job, resuming=out is not None)


@main.command()
@click.argument("sweep", type=PATH, required=False)
@dataset_options
@click.option("-o", "--out", type=PATH, required=True, help="The run folder to create or resume.")
@click.option("--workers", type=click.IntRange(1), help="Worker processes. [default: one a core]")
@memory_option
@click.option("--scheduler", metavar="ADDRESS", help="Use this Dask scheduler's workers.")
@click.option("--recompute", is_flag=True, help="Replace a run made from other data or code.")
@click.option("--report/--no-report", default=True, help="Without it, write only the tables.")
def run(sweep: Path | None, preset: str, out: Path, **options: Any) -> None:
    """Run a sweep file, or a preset on one dataset."""
    how = {
        name: options.pop(name)
        for name in ("workers", "memory_limit", "scheduler", "recompute", "report")
    }
    if bool(sweep) == bool(preset or any(options.values())):
        raise click.UsageError("Give either a sweep file, or --preset, --matrix and --label.")
    from .presets import preset_sweep

    source = sweep or preset_sweep(preset, _dataset_entry(preset, options))
    if not how["scheduler"]:
        forkserver.start()
    from . import runner
    from .terminal import show_run

    finished = runner.run(source, out, **how)
    show_run(finished)
    sys.exit(UNFINISHED if finished.failures else 0)
