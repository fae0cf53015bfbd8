"""Paired comparisons, and the tables that vary one thing at a time."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from ...engine.evidence.estimates import holm, mcnemar
from ...engine.metrics import METRICS
from ..results.saved_cells import CLINICAL_ONLY, CONFIGURATION, SCOPE, WITH_CLINICAL, Configuration
from ..results.scopes import POSITION, Scope

AGAINST = [f"against_{name}" for name in CONFIGURATION[len(SCOPE) :]]
DIFFERENCE = ["difference", "low", "high", "p", "p_holm"]
MCNEMAR = ["only_this_right", "only_other_right", "mcnemar_p", "mcnemar_p_holm"]


def comparisons_table(scopes: list[Scope]) -> pd.DataFrame:
    rows = [_compared(scope, *pair) for scope in scopes for pair in _pairs(scope)]
    columns = [*CONFIGURATION, "family", *AGAINST, "metric", "test", *DIFFERENCE, *MCNEMAR]
    table = pd.DataFrame(rows, columns=columns)
    for p in ("p", "mcnemar_p"):
        families = table.groupby([*SCOPE, "family"])[p]
        table[f"{p}_holm"] = families.transform(lambda family: holm(family.to_numpy(float)))
    return table


def varied(scope: Scope, what: str) -> list[Configuration]:
    """Those that differ from the reference pipeline only in `what`, the reference included."""
    ablation, scheme = scope.reference
    if what == "ablation":
        return [c for c in scope.cells if c.zero_scheme == scope.first_schemes[c.ablation]]
    same = [c for c in scope.cells if c.ablation == ablation]
    if what == "zero_scheme":
        return same
    in_order = list(dict.fromkeys(same if scope.external else scope.ranking + same))
    return [c for c in in_order if (c.ablation, c.zero_scheme) == (ablation, scheme)]


def _pairs(scope: Scope) -> Iterator[tuple[str, Configuration, Configuration]]:
    pairs = [("winner", other, scope.winner) for other in scope.ranking]
    models = [c for c in varied(scope, "model") if c in scope.finished]
    pairs += [("model", c, models[0]) for c in models]
    ablation, scheme = scope.reference
    for family in ("ablation", "zero_scheme"):
        own = varied(scope, family)
        pairs += [(family, c, c._replace(ablation=ablation, zero_scheme=scheme)) for c in own]
    for c in (c for c in scope.cells if c.ablation in (ablation, WITH_CLINICAL)):
        if c.zero_scheme == scheme:
            pairs.append(("clinical", c, c._replace(ablation=CLINICAL_ONLY, zero_scheme="none")))
    for family, this, other in pairs:
        if other and this != other and this in scope.finished and other in scope.finished:
            yield family, this, other


def _compared(scope: Scope, family: str, *pair: Configuration) -> dict[str, Any]:
    this, other = (scope.finished[configuration] for configuration in pair)
    estimate = [part[POSITION[scope.tune_by]] for part in scope.estimate(this, other)]
    seeds = [cell.split["seed"] for cell in scope.folds[: scope.n_resampled]]
    in_first_seed = [seed == seeds[0] for seed in seeds]
    right, other_right = (
        np.concatenate([p.predicted == p.truth for p in compress(scored.resampled, in_first_seed)])
        for scored in (this, other)
    )
    only = int(np.sum(right & ~other_right)), int(np.sum(other_right & ~right))
    row = pair[0]._asdict() | dict(zip(AGAINST, pair[1][len(SCOPE) :], strict=True))
    row |= {"family": family, "metric": scope.tune_by, "test": scope.test}
    row |= dict(zip(DIFFERENCE, estimate, strict=False))
    return row | dict(zip(MCNEMAR, [*only, mcnemar(*only)], strict=False))


def varied_table(
    scopes: list[Scope], summary: pd.DataFrame, comparisons: pd.DataFrame, what: str
) -> pd.DataFrame:
    """Vary the model, the ablation or the zero scheme, with the paired difference that it makes."""
    rows = pd.DataFrame([c for scope in scopes for c in varied(scope, what)], columns=CONFIGURATION)
    family = comparisons[comparisons["family"] == what]
    table = rows.merge(summary, how="left").merge(family[CONFIGURATION + DIFFERENCE], how="left")
    against = family[SCOPE + AGAINST].set_axis(CONFIGURATION, axis=1)
    is_reference = pd.MultiIndex.from_frame(rows).isin(pd.MultiIndex.from_frame(against))
    table.loc[is_reference, "difference"] = 0.0
    spreads = [name + suffix for name in METRICS for suffix in ("", "_sd")]
    return table[[*CONFIGURATION, "tune_by", *DIFFERENCE, "n_failed", "n_features", *spreads]]


def validations_table(scopes: list[Scope]) -> pd.DataFrame:
    """Set each configuration's score under every validation beside that under the first."""
    rows = []
    for scope in scopes:
        first = next(other for other in scopes if other.dataset == scope.dataset)
        at = POSITION[first.tune_by]
        for configuration, scored in scope.finished.items() if scope is not first else ():
            if beside := first.finished.get(configuration._replace(**first.key)):
                own = [part[at] for part in scored.estimate[:3]]
                other = first.validation, beside.score, own[0] - beside.score
                rows.append([*configuration, first.tune_by, *own, *other])
    scores = ["metric", "score", "low", "high", "first_validation", "first_score", "difference"]
    return pd.DataFrame(rows, columns=CONFIGURATION + scores)


def datasets_table(
    summary: pd.DataFrame, scores: pd.DataFrame, external: pd.Series
) -> pd.DataFrame:
    """Set every configuration's scores side by side: within each dataset, and on each test set.

    `external` marks the rows of `scores` whose fold is another dataset.
    """
    keys = [*SCOPE, "tested_on", *CONFIGURATION[len(SCOPE) :]]
    tested = scores.assign(tested_on=scores["fold"].where(external, scores["dataset"]))
    groups = tested.groupby(keys, sort=False)
    finished = groups["accuracy"].count() == groups.size()
    means = groups[["n_features", "majority_rate", *METRICS]].mean().where(finished, axis=0)
    tune_by = summary[[*SCOPE, "tune_by"]].drop_duplicates()
    return means.reset_index().merge(tune_by, how="left")
