"""The command line. Each command imports what it needs, so that `--help` is instant."""

import atexit
import gc
import signal
from typing import Any

import click

from ...storage.errors import InputError, Unfinished
from . import data, detached, follow_ups, sweeps
from .options import BAD_INPUT, INTERRUPTED, UNFINISHED

RESUMABLE = ("run", "demo", "audit", "explain", "fit")
RESUME = "What was done is saved, and the same command continues from there."


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            message, status = f"Error: {error}", BAD_INPUT
        except BrokenPipeError:
            raise
        except (OSError, Unfinished) as error:
            message, status = f"Error: {str(error).rstrip('.')}.", UNFINISHED
        except KeyboardInterrupt:
            message, status = "Interrupted.", INTERRUPTED
        if status != BAD_INPUT and ctx.invoked_subcommand in RESUMABLE:
            message += f" {RESUME}"
        click.echo(message, err=True)
        ctx.exit(status)


@click.group(
    cls=Commands,
    commands=[*data.COMMANDS, *sweeps.COMMANDS, *detached.COMMANDS, *follow_ups.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="omicsweep")
def main() -> None:
    """Find which way of classifying an omics matrix really works.

    Exit status: 0 done, 1 some cells failed, 2 bad input.
    """
    # Searching the libraries' objects for garbage would add two seconds to start-up and exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Queues and containers stop a job with SIGTERM. Its workers must then be stopped too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
