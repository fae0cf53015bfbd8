"""The centred log-ratio transform (Aitchison 1982)."""

from dataclasses import dataclass

import numpy as np

from ...storage.errors import InputError
from ..data import Data
from ..facts import Facts
from ..parts import State
from .base import Step


@dataclass(eq=False, repr=False)
class CLR(Step):
    """log(x) minus the mean of the row's logs."""

    name = "clr"
    cheap = True

    def check(self, facts: Facts) -> Facts:
        super().check(facts)
        for kind, found in (("negative values", facts.negative), ("zeros", facts.zero)):
            if found:
                raise InputError(
                    f"clr cannot take {kind}, and its input has {found}. It needs abundances, "
                    "with the zeros step before it."
                )
        return facts.transformed(negative="some from clr")

    def apply(self, state: State, data: Data) -> Data:
        logs = np.log(data.values)
        return data.with_values(logs - logs.mean(axis=1, keepdims=True))
