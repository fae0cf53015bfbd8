"""Commands for a run in the background."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import click

from ..running import detached
from . import sweeps
from .options import UNFINISHED, run_argument

WATCH_SECONDS = 2


class Forwarding(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["arguments"] = list(args)
        return super().parse_args(ctx, args)


@click.command(cls=Forwarding, params=list(sweeps.run.params))
@click.pass_context
def submit(context: click.Context, out: Path, **options: Any) -> None:
    """As run, but in the background: it outlives this terminal."""
    detached.submit(context.meta["arguments"], out)
    click.echo(f"Submitted. Follow it with `omicsweep status {out}`; its log is {out / 'run.log'}.")


@click.command()
@run_argument
@click.option("--json", "as_json", is_flag=True, help="One JSON object on a line.")
@click.option("--watch", is_flag=True, help="Print each change until the job ends.")
def status(run: Path, as_json: bool, watch: bool) -> None:
    """Say how far a run is, and whether it is alive."""
    shown = None
    while True:
        state = detached.status(run)
        if (line := json.dumps(state) if as_json else detached.describe(state)) != shown:
            click.echo(shown := line)
        if not (watch and state["state"] in detached.ACTIVE):
            break
        time.sleep(WATCH_SECONDS)
    sys.exit(UNFINISHED if watch and state["state"] != "done" else 0)


@click.command()
@run_argument
def cancel(run: Path) -> None:
    """Stop a run. What was done is kept."""
    click.echo(detached.describe(detached.cancel(run)))


COMMANDS = [submit, status, cancel]
