"""Whether a run's biomarkers, or its predicted classes, bear on survival."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from ...engine.data import Data
from ...engine.evidence.survival import RIDGE, Cox, Outcomes
from ...engine.numerics.moments import Moments
from ...engine.splits import stratified_parts
from ...engine.steps import Log
from ...engine.steps.base import best_first
from ...engine.steps.selection.anova import f_statistics
from ...storage.dataset import names_of, row_blocks
from ...storage.errors import InputError, examples
from ...storage.names import matching_positions
from ..results.runs import Run
from ..results.saved_cells import Configuration, SavedCell
from ..results.scopes import Scope
from ..studies.survey import survey

FOLDS = 5


class Patients(NamedTuple):
    """Those of a dataset's samples that are analysed."""

    dataset: xr.Dataset
    rows: np.ndarray
    ids: np.ndarray
    outcomes: Outcomes
    covariates: pd.DataFrame


def predicted_classes(run: Run, configuration: Configuration, ids: np.ndarray) -> np.ndarray:
    """By the mean held-out probabilities, under the validation that tests the most of `ids`."""
    best: dict[str, str] = {}
    for scope in run.scopes:
        own, totals = configuration._replace(validation=scope.validation), {}
        for cell in scope.cells[own] if own in scope.finished else ():
            samples, classes = cell.study["samples"][cell.split["test"]], cell.study["classes"]
            for sample, p in zip(samples, cell.predictions.probabilities, strict=True):
                totals.setdefault(sample, Counter()).update(dict(zip(classes, p, strict=True)))
        found = {name: totals[name].most_common(1)[0][0] for name in ids if name in totals}
        best = max(best, found, key=len)
    if not best:
        raise InputError(
            f"{run.path} tested none of the samples, such as {examples(ids)}. For new ones, run "
            "`predict`, and give its output as --samples."
        )
    return np.array([best.get(name, "") for name in ids], object)


def marker_cox(
    run: Run, scope: Scope, configuration: Configuration, patients: Patients, top: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give the Cox model of the top biomarkers on all patients, and each fold's C-index."""
    cells = [
        c for c in scope.cells[configuration] if c.split["seed"] == scope.folds[0].split["seed"]
    ]
    rankings = [_ranking(run, cell) for cell in cells]
    columns = _columns(sorted({name for ranking in rankings for name in ranking}), patients.dataset)
    chosen = [[name for name in ranking if name in columns][:top] for ranking in rankings]
    overall = [name for name, _ in Counter(n for fold in chosen for n in fold).most_common(top)]
    values = _logged_values(patients, {name: columns[name] for fold in chosen for name in fold})
    sides = [
        [
            np.isin(patients.ids, cell.study["samples"][cell.split[side]])
            for side in ("train", "test")
        ]
        for cell in cells
    ]
    if not any(train.any() for train, _ in sides):
        # These patients had no part in choosing the biomarkers, so one list serves every fold.
        events = patients.outcomes.events.astype(int)
        part = stratified_parts(events, patients.ids, [1 / FOLDS] * FOLDS, seed=0)
        sides, chosen = [[part != i, part == i] for i in range(FOLDS)], [overall] * FOLDS
    folds = [
        {"fold": i, "n_train": train.sum(), "n_test": test.sum()}
        | _concordances(patients, values[markers], train, test)
        | {"biomarkers": "; ".join(markers)}
        for i, (markers, (train, test)) in enumerate(zip(chosen, sides, strict=True))
    ]
    genes = _standardised(values[overall], np.ones(len(values), bool))
    terms = pd.concat(
        [genes.set_axis([(g, "one sd less") for g in genes], axis=1), patients.covariates], axis=1
    )
    return cox_table(terms, Cox(patients.outcomes, terms.to_numpy(float), RIDGE)), pd.DataFrame(
        folds
    )


def cox_table(terms: pd.DataFrame, cox: Cox) -> pd.DataFrame:
    names, references = zip(*terms.columns, strict=True)
    table = cox.table().assign(reference=references)
    table.insert(0, "term", names)
    return table


def _ranking(run: Run, cell: SavedCell) -> list[str]:
    """The fold's features, best first, by its training rows alone."""
    assert cell.description
    features = np.array(cell.description["features"], object)
    if "rank" in cell.description:
        return features[np.argsort(cell.description["rank"])].tolist()
    train = cell.split["train"]
    values = run.folder.values(cell.configuration.dataset, cell.study["samples"][train])
    features = features[np.isin(features, values.columns)]
    data = Data(values[features].to_numpy(), features, {"label": cell.study["labels"][train]})
    return features[best_first(f_statistics(data), features)].tolist()


def _columns(markers: list[str], dataset: xr.Dataset) -> dict[str, int]:
    features = names_of(dataset, "feature")
    found = zip(markers, matching_positions(markers, features), strict=True)
    if columns := {name: int(at) for name, at in found if at >= 0}:
        return columns
    raise InputError(
        f"None of the run's biomarkers ({examples(markers)}) is among the dataset's features "
        f"({examples(features)}). Give the matrix, with features named as in the run."
    )


def _logged_values(patients: Patients, columns: dict[str, int]) -> pd.DataFrame:
    scale, features, parts = (
        survey(patients.dataset).scale,
        names_of(patients.dataset, "feature"),
        [],
    )
    for _, block in row_blocks(patients.dataset):
        parts.append(
            Log().apply({"scale": scale}, Data(block, features)).values[:, [*columns.values()]]
        )
    return pd.DataFrame(np.concatenate(parts)[patients.rows], columns=list(columns))


def _standardised(values: pd.DataFrame, train: np.ndarray) -> pd.DataFrame:
    """A gap becomes the training mean. A feature that is constant there is left out."""
    moments = Moments.of(values[train].to_numpy())
    return values.sub(moments.mean).div(moments.divisor).fillna(0).loc[:, moments.variance > 0]


def _concordances(
    patients: Patients, values: pd.DataFrame, train: np.ndarray, test: np.ndarray
) -> dict[str, float]:
    genes = _standardised(values, train).to_numpy()
    clinical = _standardised(patients.covariates.astype(float), train).to_numpy()
    models = {"c_index": genes}
    if patients.covariates.size:
        models |= {"c_index_covariates": clinical, "c_index_both": np.hstack([genes, clinical])}
    found = dict.fromkeys(models, np.nan)
    for name, terms in models.items():
        if terms.size and patients.outcomes.events[train].sum() > 1 and test.any():
            cox = Cox(patients.outcomes.take(train), terms[train], RIDGE)
            found[name] = cox.concordance(patients.outcomes.take(test), terms[test])
    return found
