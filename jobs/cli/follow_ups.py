"""Commands that start from a run."""

from pathlib import Path
from typing import Any

import click

from .options import (
    PATH,
    choice_options,
    overwrite_option,
    reading_options,
    run_argument,
    samples_option,
    start_early,
    take_reading,
    trust_option,
    worker_options,
)

TOP = 5
SCALES = ["counts", "linear", "log", "zscore"]


@click.command()
@run_argument
def report(run: Path) -> None:
    """Write a run's tables and report again, finished or not."""
    from ..results.runs import open_run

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
    from ..analyses.auditing import audit
    from ..results.verdict import audit_findings

    click.echo("\n".join([*audit_findings(audit(run, **options)), _report(run)]))


@click.command()
@run_argument
@click.option(
    "--sample", "samples", metavar="ID", multiple=True, help="Also explain this one alone."
)
@choice_options
@trust_option
@worker_options
def explain(run: Path, **options: Any) -> None:
    """Find the features that drive a model, by SHAP and LIME."""
    start_early(options)
    from ..analyses.explaining import explain
    from .terminal import show_table

    about, tables = explain(run, **options)
    top = tables["shap"].groupby("class").head(TOP)
    for name in about["classes"]:
        own = top.loc[top["class"] == name, ["feature", "direction"]].to_numpy()
        click.echo(f"{name}: {', '.join(f'{feature} ({way})' for feature, way in own if way)}")
    click.echo()
    show_table(tables["biomarkers"].drop(columns="p").head(2 * TOP))
    click.echo(_report(run))


@click.command()
@run_argument
@click.option(
    "--gene-sets", type=PATH, multiple=True, required=True, help="A GMT file; repeatable."
)
@click.option(
    "--top", type=click.IntRange(1), default=200, show_default=True, help="Genes to test."
)
@click.option("--genes", type=PATH, help="Your own list, to test and to compare with ours.")
@click.option("--feature-map", type=PATH, help="A table from probes or ids to symbols.")
@choice_options
@trust_option
@worker_options
def enrich(run: Path, **options: Any) -> None:
    """Find the pathways that the biomarkers fall in."""
    start_early(options)
    from ..analyses.enriching import enrich
    from .terminal import show_table

    about, tables = enrich(run, **options)
    click.echo("\n".join(about["said"]))
    best = tables["enrichment"].sort_values(["fdr", "p"]).head(3 * TOP)
    show_table(best[["list", "gene_set", "overlap", "set_size", "fdr"]])
    click.echo(_report(run))


@click.command()
@click.argument("matrix", metavar="DATASET")
@samples_option
@click.option("--time", metavar="COLUMN", required=True, help="The time to the event or censoring.")
@click.option("--event", metavar="COLUMN", required=True, help="0/1, Dead/Alive or 1:DECEASED.")
@click.option("--by", metavar="COLUMN", help="Compare its groups; with --run, also `predicted`.")
@click.option("--reference", metavar="LEVEL", help="Of --by. [default: the commonest]")
@click.option(
    "--covariate",
    "--covariates",
    "covariates",
    metavar="COLUMN",
    multiple=True,
    help="Adjust for it; repeatable.",
)
@click.option("--run", type=PATH, help="Test this run's biomarkers.")
@click.option(
    "--top", type=click.IntRange(1, 200), default=10, show_default=True, help="Biomarkers to use."
)
@choice_options
@reading_options
@click.option("-o", "--out", type=PATH, required=True, help="The folder to create.")
@overwrite_option
def survival(matrix: str, out: Path, **options: Any) -> None:
    """Relate groups or biomarkers to survival."""
    from ..analyses.surviving import survival
    from .terminal import show_table

    reading = take_reading(options)
    about, tables = survival(matrix, out, reading=reading, **options)
    for name in (name for name in ("survival_groups", "cox") if name in tables):
        show_table(tables[name])
        click.echo()
    click.echo("\n".join([*about["said"], f"Tables, figures and report.html are in {out}."]))


@click.command()
@run_argument
@click.option("-o", "--out", type=PATH, required=True, help="The model file to create.")
@overwrite_option
@choice_options
@trust_option
@worker_options
def fit(run: Path, out: Path, **options: Any) -> None:
    """Train a configuration on all samples, and save it."""
    start_early(options)
    from ..analyses.fitting import fit

    about = fit(run, out, **options).about
    click.echo(f"Saved {out}, trained on {about['n_samples']:,} samples. {_scored(about)}")


@click.command()
@click.argument("model", type=PATH)
@click.argument("matrix")
@samples_option
@click.option("--align", is_flag=True, help="Move data on another scale to the training one.")
@click.option("--scale", type=click.Choice(SCALES), help="Of the matrix. [default: detected]")
@click.option("--absent-as-zero", is_flag=True, help="Features that it lacks were not detected.")
@trust_option
@reading_options
@click.option("-o", "--out", type=PATH, required=True, help="A .csv, .tsv or .json file.")
@overwrite_option
def predict(model: Path, matrix: str, out: Path, **options: Any) -> None:
    """Classify new samples with a saved model."""
    from ..analyses.predicting import predict
    from ..analyses.saved_model import load_model

    how = {name: options.pop(name) for name in ("trust", "align", "scale", "absent_as_zero")}
    loaded, reading = load_model(model, **how), take_reading(options)
    sizes = predict(loaded, matrix, out, reading=reading, **options)
    click.echo(f"Wrote {out}: {', '.join(f'{name} {n:,}' for name, n in sorted(sizes.items()))}.")
    click.echo(_scored(loaded.about))


def _scored(about: dict[str, Any]) -> str:
    score, validation = about["score"], about["configuration"]["validation"]
    line = f"Its {score['metric']} under {validation} was {score['mean']:.3f}"
    if score.get("corrected", score["mean"]) != score["mean"]:
        line += f", or {score['corrected']:.3f} corrected for having been picked"
    return "\n  ! ".join([f"{line}. {about['use']}", *about["warnings"]])


def _report(folder: Path) -> str:
    return f"Tables are in {folder / 'tables'}.\nReport: {folder / 'report.html'}"


COMMANDS = [report, audit, explain, enrich, survival, fit, predict]
