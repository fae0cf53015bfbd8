"""Commands that make and describe stores."""

import tempfile
from pathlib import Path
from typing import Any

import click

from ...storage.locations import Location
from .options import as_location, reading_options, samples_option, store_option, take_reading


@click.command("import")
@click.argument("matrix", callback=as_location)
@samples_option
@reading_options
@store_option
def import_(matrix: Location, samples: tuple[Path, ...], out: Location, **reading: Any) -> None:
    """Turn a matrix file into a chunked store."""
    from ...storage.dataset import require_unused
    from ...storage.importing import load_dataset
    from .dataset_info import write_and_describe

    require_unused(out)
    click.echo(write_and_describe(*load_dataset(matrix, samples, take_reading(reading)), out))


@click.command()
@click.argument("accession")
@click.option("--platform", metavar="GPL", help="Which one, if the series has several.")
@click.option("--file", metavar="NAME", help="The supplementary file that holds the values.")
@click.option("--keep-ids", is_flag=True, help="Keep probe ids instead of the platform's symbols.")
@click.option(
    "--mirror", metavar="URL", envvar="OMICSWEEP_GEO_MIRROR", help="Instead of NCBI's /geo."
)
@reading_options
@store_option
def fetch(accession: str, mirror: str | None, out: Location, **options: Any) -> None:
    """Download a GEO series, such as GSE2034, into a store."""
    from ...storage.dataset import require_unused
    from ...storage.geo_download import NCBI, Geo
    from ..running.progress import Progress
    from .dataset_info import write_and_describe

    require_unused(out)
    reading = take_reading(options)
    with tempfile.TemporaryDirectory() as folder, Progress(quiet=False).downloads() as progress:
        fetched = Geo(mirror or NCBI, Path(folder), progress).fetch(
            accession, options=reading, **options
        )
    click.echo(write_and_describe(*fetched, out))


@click.command()
@click.argument("store", callback=as_location)
def info(store: Location) -> None:
    """Check a store and describe it."""
    from ...storage.dataset import open_dataset
    from .dataset_info import describe_dataset

    click.echo("\n".join(describe_dataset(open_dataset(store))))


COMMANDS = [import_, fetch, info]
