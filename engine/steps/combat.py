"""ComBat batch correction (Johnson, Li and Rabinovic 2007) that also transforms new samples."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator

from ...storage.errors import InputError, unknown
from ..data import Data, Samples
from ..facts import Facts
from ..numerics.batch_effects import BatchSums, fit_location_and_scale, shrunken_effects
from ..numerics.covariates import covariate_levels, design_matrix
from ..parts import Names, State
from .base import Step
from .floor_share import floor_shares

MAX_FLOOR_SHARE = 0.05
MIN_KNOWN_BATCH, MIN_NEW_BATCH = 2, 5


@dataclass(eq=False, repr=False)
class ComBat(Step):
    """Remove each batch's shift and stretch, and keep what the `covariates` explain.

    With a `reference` batch, the others are moved to it. A new batch is estimated from its own
    unlabelled rows. In scikit-learn, pass `batch`, and `covariates` as a DataFrame, to each method.
    """

    name = "combat"
    cost = 2
    cheap = True
    accepts_missing = True

    covariates: Names = ()
    reference: Annotated[str, BeforeValidator(str)] | None = None

    @property
    def reads(self) -> tuple[str, ...]:
        return ("batch", *self._roles)

    @property
    def _roles(self) -> list[str]:
        return [f"column:{name}" for name in self.covariates]

    def idle(self, facts: Facts) -> str | None:
        return None if facts.batches else "the dataset names no batch"

    def check(self, facts: Facts) -> Facts:
        if facts.batches and self.reference not in (None, *facts.batches):
            raise InputError(unknown("reference batch", self.reference, sorted(facts.batches)))
        return facts.transformed(scales=facts.scales)

    def learn(self, data: Samples, seed: int) -> State:
        batches, sizes, too_small = _batches(data, MIN_KNOWN_BATCH)
        if self.reference not in (None, *batches):
            raise ValueError(f"the reference batch {self.reference!r} is not in the training rows.")
        if not batches:
            return {"batches": []}
        state: State = {"levels": covariate_levels(data, self._roles), "batches": batches}
        sums = self._sums(state, data, batches)
        floors = data.scores["floor_share"] if "floor_share" in data.scores else floor_shares(data)
        # Corrected zeros would become batch-specific constants, which trees read as the batch.
        often_zero = floors > MAX_FLOOR_SHARE
        usable = ~often_zero & sums.varies.all(axis=0)
        reference = batches.index(self.reference) if self.reference else None
        reference = 0 if len(batches) == 1 else reference
        state |= fit_location_and_scale(sums, sizes, reference)
        state["usable"] = usable & (state["sd"] > 0)
        shift, stretch = shrunken_effects(sums, state)
        if reference is not None:
            shift[reference], stretch[reference] = 0, 1
        counts = {
            "often-zero features left as they are": int(often_zero.sum()),
            "constant or absent features left as they are": int((~often_zero & ~usable).sum()),
            "training samples without a usable batch": too_small,
        }
        return state | {"shift": shift, "stretch": stretch, "counts": counts}

    def adapt(self, state: State, test: Samples) -> State:
        if not state["batches"]:
            return state
        batches, _, too_small = _batches(test, MIN_NEW_BATCH, known=state["batches"])
        counts = {"new batches estimated from test rows": len(batches)}
        counts["test samples without a usable batch"] = too_small
        state = state | {"counts": state["counts"] | counts}
        if batches:
            shift, stretch = shrunken_effects(self._sums(state, test, batches), state)
            state["batches"] = [*state["batches"], *batches]
            state["shift"] = np.vstack([state["shift"], shift])
            state["stretch"] = np.vstack([state["stretch"], stretch])
        return state

    def apply(self, state: State, data: Data) -> Data:
        values = data.values.copy()
        for position, batch in enumerate(state["batches"]):
            rows = data.annotations["batch"] == batch
            expected = state["mean"]
            if self.covariates:
                expected = expected + design_matrix(data, state["levels"])[rows] @ state["slopes"].T
            shift, stretch = state["shift"][position], state["stretch"][position]
            # In this form, a feature with no shift and a stretch of 1 stays the same to the bit.
            values[rows] = values[rows] * stretch + (expected * (1 - stretch) - shift * stretch)
        return data.with_values(values)

    @staticmethod
    def _sums(state: State, data: Samples, batches: list[str]) -> BatchSums:
        levels = state["levels"]

        def summarise(block: Data) -> BatchSums:
            design = design_matrix(block, levels)
            return BatchSums.of(block.values, design, block.annotations["batch"], batches)

        return data.reduce(summarise, BatchSums.merge)

    def fit(self, X: Any, y: Any = None, batch: Any = None, covariates: Any = None) -> Self:
        return self._fit(self._annotated(self._as_data(X, reset=True), batch, covariates), None)

    def transform(self, X: Any, batch: Any = None, covariates: Any = None) -> np.ndarray:
        if batch is None and self.state_["batches"]:
            raise InputError("This ComBat was fitted with batch, so transform needs it too.")
        return self._transform(self._annotated(self._as_data(X, reset=False), batch, covariates))

    def fit_transform(self, X: Any, y: Any = None, **annotations: Any) -> Any:
        return self.fit(X, y, **annotations).transform(X, **annotations)

    def _annotated(self, data: Data, batch: Any, covariates: Any) -> Data:
        columns = {"batch": [""] * len(data) if batch is None else batch}
        columns |= {
            r: covariates[name] for r, name in zip(self._roles, self.covariates, strict=True)
        }
        text = {role: ["" if pd.isna(v) else str(v) for v in c] for role, c in columns.items()}
        return data.annotated({role: np.array(column, object) for role, column in text.items()})


def _batches(
    data: Samples, min_size: int, known: list[str] | None = None
) -> tuple[list[str], np.ndarray, int]:
    """Give the batches large enough to estimate, their sizes, and the number of other samples."""
    names, sizes = np.unique(data.annotations.get("batch", [""] * len(data)), return_counts=True)
    new = ~np.isin(names, known or [])
    usable = new & (sizes >= min_size) & (names != "")
    return names[usable].tolist(), sizes[usable], int(sizes[new & ~usable].sum())
