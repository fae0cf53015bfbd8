"""A few plain sentences: which pipeline wins, and whether to believe it."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from ...engine.metrics import METRICS
from ...storage.analyses import Analysis
from ...storage.errors import count
from .runs import Run
from .saved_cells import CLINICAL_ONLY, WITH_CLINICAL, Configuration
from .scopes import POSITION, Scope

LEVEL = 0.05
MATERIAL_DROP = 0.05
UNSTABLE = 0.4  # Nogueira et al. call agreement below this poor
NAMED, FEW_FOLDS = 3, 10
METRIC_NAMES = {name: name.upper() for name in ("auroc", "auprc", "mcc", "ece")} | {
    "macro_f1": "macro F1",
    "f1": "F1",
    "brier": "Brier score",
    "brier_mean": "mean Brier score",
    "sensitivity_at_90": "sensitivity at 90% specificity",
}


class Verdict(NamedTuple):
    findings: list[str]
    warnings: list[str]


def metric_name(metric: str) -> str:
    return METRIC_NAMES.get(metric, metric.replace("_", " "))


def rows_of(table: pd.DataFrame, owner: Scope | Configuration) -> pd.DataFrame:
    """The rows of a scope or a configuration, as far as the table has their columns."""
    key = owner.key if isinstance(owner, Scope) else owner._asdict()
    for name in (name for name in key if name in table):
        table = table[table[name] == key[name]]
    return table


def configuration_of(row: Any) -> Configuration:
    return Configuration(*(row[name] for name in Configuration._fields))


def verdict(run: Run, scope: Scope) -> Verdict:
    findings, warnings = [], []
    for winner in rows_of(run.winners, scope).to_dict("records"):
        findings = [*_winner(scope, winner), *_ties(run, scope), *_beyond_the_clinic(run, scope)]
        if not winner["beats_baseline"]:
            warnings.append("It is not clearly better than guessing.")
        warnings += _confounders(run, scope)
        warnings += _undermining(run, scope, configuration_of(winner))
    if not findings:
        findings = list(_without_winner(scope))
        warnings += _confounders(run, scope)
    if scope is next(other for other in run.scopes if other.dataset == scope.dataset):
        warnings += dict.fromkeys(c for cell in scope.folds for c in cell.study["cautions"])
    statuses = Counter(cell.status for cells in scope.cells.values() for cell in cells)
    if left_out := len(scope.cells) - len(scope.finished):
        warnings.append(
            f"The run is incomplete: {count(statuses['failed'], 'cell')} failed and "
            f"{statuses['pending']:,} are not done, which leaves out "
            f"{count(left_out, 'configuration')}."
        )
    return Verdict(findings, warnings)


def _winner(scope: Scope, row: Any) -> Iterator[str]:
    name, metric = configuration_of(row).name, metric_name(scope.tune_by)
    interval = f"95% interval {row['low']:.2f} to {row['high']:.2f}"
    baseline = f"against {row['baseline']:.3f} for guessing from the class frequencies"
    if row["picked_from"] > 1:
        yield (
            f"The best of {row['picked_from']:,} configurations is {name}, with {metric} "
            f"{row['score']:.3f}."
        )
        corrected = f"{row['corrected']:.3f} ({interval})"
        yield f"Corrected for having been picked, expect {corrected}, {baseline}."
    else:
        picked = scope.picked_in and scope.external and f", picked by {scope.picked_in.validation},"
        yield f"{name}{picked or ''} has {metric} {row['score']:.3f} ({interval}), {baseline}."


def _ties(run: Run, scope: Scope) -> Iterator[str]:
    others = rows_of(run.comparisons, scope).query("family == 'winner'")
    if scope.external or others.empty:
        return
    tied = [
        configuration_of(row).name for row in others.to_dict("records") if not row["p_holm"] < LEVEL
    ]
    if not tied:
        yield "It beats every other configuration in paired tests."
        return
    more = f" and {len(tied) - NAMED:,} more" * (len(tied) > NAMED)
    yield (
        f"Paired tests cannot tell it apart from {count(len(tied), 'other')}: "
        f"{'; '.join(tied[:NAMED])}{more}."
    )
    if len(tied) > max(len(others) / 2, NAMED) and len(scope.folds) < FEW_FOLDS:
        yield f"With only {count(len(scope.folds), 'test set')}, such tests find only large gaps."


def _beyond_the_clinic(run: Run, scope: Scope) -> Iterator[str]:
    """With the model that is best on the covariates alone, which is the hardest to improve on."""
    for alone in [c for c in scope.ranking if c.ablation == CLINICAL_ONLY][:1]:
        tests = rows_of(run.comparisons, scope).query("family == 'clinical'")
        both = tests[(tests["ablation"] == WITH_CLINICAL) & (tests["model"] == alone.model)]
        for row in both.to_dict("records"):
            yield (
                f"The covariates alone give {scope.finished[alone].score:.3f} with {alone.model}; "
                f"adding the omics changes that by {row['difference']:+.3f} (95% interval "
                f"{row['low']:+.2f} to {row['high']:+.2f})."
            )


def _without_winner(scope: Scope) -> Iterator[str]:
    if not scope.ranking:
        yield "No configuration has a score yet."
        return
    scores = sorted(scope.finished[configuration].score for configuration in scope.ranking)
    span = f"{scores[0]:.3f}" + f" to {scores[-1]:.3f}" * (len(scores) > 1)
    yield (
        f"On data from elsewhere, {metric_name(scope.tune_by)} is {span}, against "
        f"{scope.baseline.score:.3f} for guessing from the class frequencies."
    )
    if len(scores) > 1:
        yield "No winner is named: picking on these scores would leave nothing to test the pick."


def _confounders(run: Run, scope: Scope) -> Iterator[str]:
    alarms = rows_of(run.confounders, scope).query("alarm")
    if alarms.empty:
        return
    scores = [f"{row['column']} {row[scope.tune_by]:.3f}" for row in alarms.to_dict("records")]
    said = f"{metric_name(scope.tune_by)} from {', '.join(scores)}"
    omics = scope.finished[scope.featured].means[POSITION["auroc"]] if scope.featured else 0
    if alarms["auroc"].max() - 0.5 < (omics - 0.5) / 2:
        yield (
            f"A sample column tells a little about the label: {said}. That is far below the "
            "omics, so it can account for only part of their score."
        )
    else:
        yield (
            f"The label can be predicted with no omics at all, from one sample column: {said}. The "
            "models may be recognising where or how samples were processed, and not their biology."
        )


def _undermining(run: Run, scope: Scope, winner: Configuration) -> Iterator[str]:
    for other in (s for s in run.scopes if s.dataset == scope.dataset and s is not scope):
        for row in rows_of(run.validations, winner._replace(**other.key)).to_dict("records"):
            falls = METRICS[scope.tune_by].sign * row["difference"] < -MATERIAL_DROP
            is_control = other.validation.endswith("_unaligned")
            if falls and row["first_validation"] == scope.validation and not is_control:
                yield f"Under the validation {other.validation}, it falls to {row['score']:.3f}."
    for index in rows_of(run.stability, winner)["nogueira"]:
        if index < UNSTABLE:
            yield (
                f"Its choice of features varies much between folds (Nogueira's index {index:.2f}), "
                "so trust only those chosen in most of them."
            )
    audit = run.analyses.get("audit")
    is_audited = audit and tuple(audit.about["configuration"]) == winner
    if audit and is_audited and audit.tables["audit"]["p"].iloc[0] > LEVEL:
        yield audit_findings(audit)[0]


def audit_findings(audit: Analysis) -> list[str]:
    honest, permuted, *leaks = audit.tables["audit"].to_dict("records")
    n, metric = len(audit.tables["permutations"]), metric_name(honest["metric"])
    meaning = "so chance is unlikely" if honest["p"] <= LEVEL else "so chance is not ruled out"
    lines = [
        f"With the true labels, {metric} is {honest['score']:.3f}. With permuted ones it averages "
        f"{permuted['score']:.3f}: p = {honest['p']:.3g} from {count(n, 'permutation')}, {meaning}."
    ]
    return lines + [
        f"{row['check']}: {row['score']:.3f} ({row['difference']:+.3f}). This is not a valid score."
        for row in leaks
    ]
