"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ...engine.scheduling import forkserver
from ...storage.locations import Location, located

UNFINISHED, BAD_INPUT, INTERRUPTED = 1, 2, 130
PATH = click.Path(path_type=Path)
Command = Callable[..., None]


def as_location(context: click.Context, parameter: click.Parameter, text: str) -> Location:
    return located(text)


run_argument = click.argument("run", type=PATH)
samples_option = click.option(
    "--samples", type=PATH, multiple=True, help="A sample table, joined by id."
)
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace an earlier output.")
trust_option = click.option(
    "--trust", metavar="MODULE", multiple=True, help="Allow importing class: estimators from it."
)
memory_option = click.option("--memory-limit", metavar="SIZE", help="For each worker, such as 4GB.")
store_option = click.option(
    "-o",
    "--out",
    metavar="STORE",
    callback=as_location,
    required=True,
    help="NAME.zarr, or s3://BUCKET/NAME.zarr.",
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


def take_reading(options: dict[str, Any]) -> Any:
    from ...storage.importing import ImportOptions

    return ImportOptions(**{name: options.pop(name) for name in READING})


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


def worker_options(command: Command) -> Command:
    return with_options(
        command,
        click.option(
            "--workers", type=click.IntRange(1), help="Worker processes. [default: one a core]"
        ),
        memory_option,
        click.option(
            "--scheduler", metavar="ADDRESS", help="A Dask scheduler, or its scheduler file."
        ),
        click.option(
            "--tls-ca-file", type=PATH, help="For --scheduler: the authority's certificate."
        ),
        click.option("--tls-cert", type=PATH, help="Your certificate."),
        click.option("--tls-key", type=PATH, help="Your private key."),
        click.option(
            "--cluster", type=PATH, help="Start Slurm, PBS, SGE or LSF workers as this file says."
        ),
        click.option(
            "--timeout",
            metavar="SECONDS",
            type=click.FloatRange(0, min_open=True),
            help="Fail a fit that takes longer.",
        ),
    )


def start_early(options: dict[str, Any]) -> None:
    """Let local workers load their libraries while this process loads its own."""
    if not (options.get("scheduler") or options.get("cluster")):
        forkserver.start()


def choice_options(command: Command) -> Command:
    return with_options(
        command,
        click.option("--dataset", metavar="NAME", help="Needed if the run has several."),
        click.option("--validation", metavar="NAME", help="[default: the first]"),
        *(
            click.option(f"--{name}", metavar="NAME", help="[default: the best]")
            for name in ("model", "ablation", "zero-scheme")
        ),
    )
