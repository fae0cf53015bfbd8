"""Vary one thing at a time: the model, the ablation or the zero scheme."""

import pandas as pd

from ...engine.metrics import METRICS
from ..saved_cells import CONFIGURATION, SCOPE


def comparison_table(summary: pd.DataFrame, scores: pd.DataFrame, varied: str) -> pd.DataFrame:
    """Hold the rest at the reference: the ablation `full` (or the first) and its first scheme.

    `difference` is the change in the `tune_by` metric from the reference with the same model, or
    from the best model.
    """
    in_sweep_order = scores[CONFIGURATION].drop_duplicates().merge(summary, how="left")
    parts = []
    for _, scope in in_sweep_order.groupby(SCOPE, sort=False):
        metric = scope["tune_by"].iloc[0]
        first_scheme = scope["zero_scheme"] == scope.groupby("ablation")["zero_scheme"].transform(
            "first"
        )
        ablations = list(scope["ablation"])
        main_ablation = scope["ablation"] == ("full" if "full" in ablations else ablations[0])
        reference = scope[first_scheme & main_ablation]
        if varied == "model":
            rows = reference.sort_values("rank", kind="stable")
            difference = rows[metric] - (
                rows[metric].max() if METRICS[metric].sign > 0 else rows[metric].min()
            )
        else:
            rows = scope[first_scheme if varied == "ablation" else main_ablation]
            difference = rows[metric] - rows["model"].map(reference.set_index("model")[metric])
        parts.append(rows.assign(difference=difference))
    spreads = [name + suffix for name in METRICS for suffix in ("", "_sd")]
    columns = [*CONFIGURATION, "tune_by", "difference", "n_failed", "n_features", *spreads]
    return pd.concat(parts, ignore_index=True)[columns]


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
