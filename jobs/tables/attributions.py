"""Tables of SHAP values and LIME weights."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...engine.numerics.moments import z_scores
from ...engine.study import Study
from ...storage.results import Result
from ..analyses.biomarkers import directions

SHOWN = 10  # features in a beeswarm or a waterfall
OTHERS, BASE = "(all other features)", "(base value)"


class Explained(NamedTuple):
    study: Study
    rows: np.ndarray
    found: Result


def shap_table(parts: list[Explained]) -> pd.DataFrame:
    """A feature that a fold did not use counts as 0 there.

    The direction is up where a higher value of the feature speaks for the class.
    """
    pieces = []
    for study, _, found in parts:
        values, inputs = found["values"], np.nan_to_num(z_scores(found["inputs"]))
        sums = {
            "size": np.abs(values).sum(axis=0),
            "trend": np.einsum("nf,nfk->fk", inputs, values),
        }
        index = pd.MultiIndex.from_product([found["features"], study.classes])
        pieces.append(pd.DataFrame({name: total.ravel() for name, total in sums.items()}, index))
    totals = pd.concat(pieces).rename_axis(["feature", "class"]).groupby(["class", "feature"]).sum()
    totals["mean_abs_shap"] = totals["size"].astype(float) / sum(len(part.rows) for part in parts)
    totals["direction"] = directions(totals["trend"].to_numpy())
    table = totals[["mean_abs_shap", "direction"]].reset_index()
    return table.sort_values(["class", "mean_abs_shap"], ascending=[True, False], ignore_index=True)


def shown_values(parts: list[Explained], shap: pd.DataFrame, classes: list[str]) -> pd.DataFrame:
    """Every sample's value for each class's top features."""
    top = shap[shap["class"].isin(classes)].groupby("class").head(SHOWN)
    pieces = []
    for study, rows, found in parts:
        place = {name: i for i, name in enumerate(found["features"])}
        for name, feature in top[["class", "feature"]].to_numpy():
            if feature in place and name in study.classes:
                piece = {"class": name, "feature": feature, "sample": study.samples[rows]}
                piece["shap"] = found["values"][:, place[feature], study.classes.index(name)]
                pieces.append(pd.DataFrame(piece | {"value": found["inputs"][:, place[feature]]}))
    return pd.concat(pieces, ignore_index=True)


def waterfalls(parts: list[Explained], labels: dict[str, int]) -> pd.DataFrame:
    """Each sample's rows add up to the model's output for the class that it predicts."""
    rows = []
    for study, samples, found in parts:
        for row, sample in enumerate(study.samples[samples]):
            if (label := labels.get(sample)) is not None:
                values = found["values"][row, :, label].astype(float)
                top, others = np.split(np.argsort(-np.abs(values), kind="stable"), [SHOWN])
                terms = [(found["features"][i], values[i]) for i in top]
                terms.append((OTHERS, values[others].sum() + found["rest"][row, label]))
                terms.append((BASE, found["base"][label]))
                rows += [(sample, study.classes[label], *term) for term in terms]
    return pd.DataFrame(rows, columns=["sample", "class", "feature", "shap"])


def lime_table(found: dict[str, Result], predicted: dict[str, tuple[int, str]]) -> pd.DataFrame:
    pieces = []
    for sample, result in found.items():
        label, name = predicted[sample]
        columns = {"feature": result["features"], "weight": result["weights"][:, label]}
        piece = pd.DataFrame({"sample": sample, "class": name} | columns)
        pieces.append(piece.sort_values("weight", key=np.abs, ascending=False))
    return pd.concat(pieces, ignore_index=True)
