"""A saved model as a scikit-learn classifier."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from ...engine.frozen.new_samples import NewSamples
from ...engine.frozen.pipeline import Allowances, FrozenPipeline
from ...engine.scale import Scale
from ...engine.user_class import find_modules_in, trusting_only
from ...storage.errors import InputError, examples, within
from ...storage.model_file import read_model_file
from ...storage.names import cleaned, matching_positions
from ..studies.sample_table import as_number, respelt


class SavedModel(ClassifierMixin, BaseEstimator):
    """Takes a DataFrame with features in any order, or an array in the training matrix's.

    Where the pipeline reads a batch or covariates, pass the sample table as `samples`.
    """

    def __init__(
        self,
        pipeline: FrozenPipeline,
        align: bool = False,
        scale: Scale | None = None,
        absent_as_zero: bool = False,
    ) -> None:
        self.pipeline, self.align = pipeline, align
        self.scale: Scale | None = scale
        self.absent_as_zero = absent_as_zero

    classes_ = property(lambda self: self.pipeline.classes)
    n_features_in_ = property(lambda self: len(self.pipeline.features))
    about = property(lambda self: self.pipeline.saved["about"], doc="Its provenance and score.")

    @property
    def feature_names_in_(self) -> np.ndarray:
        return self.pipeline.features[np.argsort(self.pipeline.saved["positions"])]

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """It is frozen: this changes nothing."""
        return self

    def predict(self, X: Any, samples: pd.DataFrame | None = None) -> np.ndarray:
        return self.classes_[self.predict_proba(X, samples).argmax(axis=1)]

    def predict_proba(self, X: Any, samples: pd.DataFrame | None = None) -> np.ndarray:
        values, is_named = np.asarray(X, float), isinstance(X, pd.DataFrame)
        names = list(map(str, X.columns)) if is_named else self.feature_names_in_
        if values.ndim != 2 or values.shape[1] != len(names) or not len(values):
            raise InputError(f"X should be samples x {len(names):,} features, not {values.shape}.")
        if np.isinf(values).any():
            raise InputError("X holds infinite values. Make them NaN if they are missing.")
        ids = np.array(list(map(str, X.index if is_named else range(len(values)))), object)
        table = pd.DataFrame() if samples is None else samples
        if is_named and samples is not None and not samples.index.equals(X.index):
            table = samples.reindex(X.index)
        columns = {str(n): np.array(cleaned(c.tolist()), object) for n, c in table.items()}
        return np.concatenate([*self.in_blocks(values.__getitem__, ids, names, columns, [])])

    def in_blocks(
        self,
        read: Callable[[slice], np.ndarray],
        ids: np.ndarray,
        features: Collection[str],
        columns: Mapping[str, np.ndarray],
        notes: list[str],
    ) -> Iterator[np.ndarray]:
        at = np.array(matching_positions(self.pipeline.features, features))
        if (at < 0).all() and self.pipeline.reads_omics:
            raise InputError(
                f"No feature matches. The model has {examples(self.feature_names_in_)}, and the "
                f"matrix {examples(features)}. Name them alike, or add --feature-map."
            )

        def matched(rows: slice) -> np.ndarray:
            values = read(rows).take(at, axis=1)
            values[:, at < 0] = np.nan
            return values

        new = NewSamples(matched, ids, self.pipeline.features, self._annotations(columns, len(ids)))
        allowed = Allowances(self.align, self.scale, self.absent_as_zero)
        return self.pipeline.probabilities(new, at >= 0, allowed, notes)

    def _annotations(self, columns: Mapping[str, np.ndarray], n: int) -> dict[str, np.ndarray]:
        levels: dict[str, Any] = {}
        for _, state in self.pipeline.steps:
            levels |= state.get("levels", {}) | (
                {"batch": state["batches"]} if "batches" in state else {}
            )
        found, by_name = {}, {name.casefold(): values for name, values in columns.items()}
        for role, name in self.pipeline.saved["columns"].items():
            if name.casefold() not in by_name and role != "batch":
                raise InputError(
                    f"The model needs the sample column {name!r}. Give it in --samples."
                )
            values = by_name.get(name.casefold(), np.full(n, "", object))
            if isinstance(known := levels.get(role, []), list):
                found[role] = respelt(values, known)
                strange = sorted(set(found[role]) - {"", *known}) if role != "batch" else []
            else:
                found[role] = np.array([value.replace(",", ".") for value in values], object)
                strange = [value for value in found[role] if value and np.isnan(as_number(value))]
            if strange:
                raise InputError(f"{name!r} holds {examples(strange)}, unlike any training sample.")
        return found


def load_model(
    path: str | os.PathLike[str], *, trust: Collection[str] = (), **allowances: Any
) -> SavedModel:
    """`trust` names the modules, besides scikit-learn, whose classes the file may ask for."""
    saved = read_model_file(Path(path))
    if trust:
        find_modules_in(Path())
    with trusting_only(trust), within(str(path)):
        try:
            return SavedModel(FrozenPipeline(saved), **allowances)
        except KeyError as error:
            raise InputError(f"it is damaged, or from a newer omicsweep: no {error}.") from error
