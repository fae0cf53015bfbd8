"""Commands that start from a run."""

from pathlib import Path
from typing import Any

import click

from .options import choice_options, run_argument, start_early, trust_option, worker_options


@click.command()
@run_argument
def report(run: Path) -> None:
    """Write a run's tables and report again, finished or not."""
    from ..runs import open_run

    opened = open_run(run)
    opened.write_tables()
    click.echo(opened.write_report())


@click.command()
@run_argument
@click.option("--permutations", default=99, show_default=True, help="More can be added later.")
@choice_options
@trust_option
@worker_options
def audit(run: Path, **options: Any) -> None:
    """Test a score against chance, and show what leaks would add."""
    start_early(options)
    from ..auditing import audit
    from ..verdict import audit_findings

    click.echo("\n".join([*audit_findings(audit(run, **options)), _report(run)]))


def _report(folder: Path) -> str:
    return f"Tables are in {folder / 'tables'}.\nReport: {folder / 'report.html'}"


COMMANDS = [report, audit]
