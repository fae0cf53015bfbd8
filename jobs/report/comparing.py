"""The report's comparison tables."""

from collections.abc import Iterator

import pandas as pd

from ..results.runs import Run
from ..results.saved_cells import CONFIGURATION, SCOPE
from ..results.scopes import Scope
from ..results.verdict import metric_name, rows_of
from .page import Block, Table
from .text_tables import write_markdown_and_latex

NAMES = ["model", "ablation", "zero_scheme"]
HEADINGS = {
    "low": "95% from",
    "high": "95% to",
    "p_holm": "p (Holm)",
    "mcnemar_p_holm": "McNemar p (Holm)",
    "n_features": "features",
    "n_values": "values",
    "fdr": "FDR",
    "mean_abs_shap": "mean |SHAP|",
    "mean_abs_lime": "mean |LIME|",
}
DIFFERENCE = ["difference", "low", "high", "p_holm"]


def headed(table: pd.DataFrame) -> pd.DataFrame:
    if "n_features" in table:
        table = table.assign(n_features=table["n_features"].round().astype("Int64"))
    return table.rename(columns=lambda name: HEADINGS.get(name) or metric_name(name))


def shown_metrics(scope: Scope) -> list[str]:
    return list(dict.fromkeys([scope.tune_by, "accuracy", "macro_f1", "kappa", "auroc", "brier"]))


def ranking(run: Run, scope: Scope) -> Table:
    first, *others = shown_metrics(scope)
    rows = rows_of(run.summary, scope).rename(columns={f"{first}_{e}": e for e in ("low", "high")})
    tests = rows_of(run.comparisons, scope).query("family == 'winner'")
    rows = rows.merge(tests[[*CONFIGURATION, "p_holm"]], how="left")
    columns = ["rank", *NAMES, "n_features", first, "low", "high", "p_holm", *others]
    caption = (
        f"Means over the folds. p compares with the winner, by the {scope.test} test. Click a "
        "heading to sort."
    )
    return Table(caption, headed(rows[columns].dropna(axis=1, how="all")), "summary.csv")


def differences(run: Run, scope: Scope, name: str) -> Iterator[Block]:
    rows = rows_of(getattr(run, name), scope)
    if name != "models":
        rows = rows[rows["model"].isin(scope.learners)]
    if rows["p_holm"].notna().any():
        against = (
            "the first row" if name == "models" else "the same model on the reference pipeline"
        )
        columns = [*NAMES, scope.tune_by, *DIFFERENCE]
        yield Table(f"Paired differences from {against}.", headed(rows[columns]), f"{name}.csv")


def clinical(run: Run, scope: Scope) -> Iterator[Block]:
    rows = rows_of(run.comparisons, scope).query("family == 'clinical'")
    if len(rows := rows[rows["model"].isin(scope.learners)]):
        rows = rows.merge(run.summary[[*CONFIGURATION, scope.tune_by]])
        caption = "Paired differences from the same model on the covariates alone."
        yield Table(caption, headed(rows[[*NAMES, scope.tune_by, *DIFFERENCE]]), "comparisons.csv")


def confounders(run: Run, scope: Scope) -> Iterator[Block]:
    rows, metrics = rows_of(run.confounders, scope), shown_metrics(scope)
    if rows.empty:
        yield (
            "No sample column is named as, or named like, a batch, plate, centre or study, so "
            "confounding could not be checked. List such columns under confounders: in the sweep."
        )
        return
    rows = rows[["column", "n_values", "alarm", *metrics]].rename(
        columns={"column": "predicted from"}
    )
    if scope.featured:
        model = rows_of(run.summary, scope.featured)[metrics]
        beside = model.assign(**{"predicted from": f"the omics: {scope.featured.name}"})
        rows = pd.concat([rows.astype({"n_values": "Int64", "alarm": object}), beside])
    caption = "The label predicted from each column alone, on the same splits as the models."
    yield Table(caption, headed(rows), "confounders.csv")


def validations(run: Run, scope: Scope) -> Iterator[Block]:
    rows = rows_of(run.validations, scope)
    if len(rows):
        first = rows["first_validation"].iloc[0]
        rows = rows.sort_values("first_score", ascending=False)
        names = {"first_score": f"under {first}", "score": f"under {scope.validation}"}
        rows = headed(
            rows[[*NAMES, "first_score", "score", "low", "high", "difference"]].rename(
                columns=names
            )
        )
        caption = (
            f"The {metric_name(scope.tune_by)} of each configuration, beside that under {first}."
        )
        yield Table(caption, rows, "validations.csv")
    if len({cell.split["fold"] for cell in scope.folds}) > 1 and scope.featured:
        rows = rows_of(run.scores, scope.featured)
        if scope.scheme["name"] not in ("kfold", "holdout"):
            means = rows.groupby(["fold", "n_test"], sort=False)[shown_metrics(scope)].mean()
            caption = f"{scope.featured.name} on each held-out set."
            yield Table(caption, headed(means.reset_index()), "scores.csv")


def write_for_papers(run: Run) -> None:
    against = [f"against_{name}" for name in NAMES]
    tables = {
        "comparisons": run.comparisons[[*SCOPE, *NAMES, *against, *DIFFERENCE, "mcnemar_p_holm"]]
    }
    metrics = list(dict.fromkeys(scope.tune_by for scope in run.scopes))
    for name in ("models", "ablations", "zero_schemes"):
        tables[name] = getattr(run, name)[[*SCOPE, *NAMES, *metrics, *DIFFERENCE]]
    for name, table in tables.items():
        if len(run.scopes) == 1:
            table = table.drop(columns=SCOPE)
        write_markdown_and_latex(headed(table), run.folder.tables / name)
