"""A model as a function of the features that are worth varying one by one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...storage.blocks import block_slices
from ..classifier import Classifier
from ..data import Data
from ..steps.base import best_first
from ..steps.selection.anova import f_statistics

MAX_PLAYERS = 500


@dataclass
class Players:
    classifier: Classifier
    train: Data

    @cached_property
    def columns(self) -> np.ndarray:
        """All features, or of a wide matrix the best by the training rows' ANOVA."""
        return np.sort(best_first(f_statistics(self.train), self.train.features)[:MAX_PLAYERS])

    @property
    def are_all(self) -> bool:
        return len(self.columns) == len(self.train.features)

    def probabilities(self, own: np.ndarray, rows: np.ndarray, row_of: np.ndarray) -> np.ndarray:
        """The players take the values `own`, and the other features those of `rows[row_of]`."""
        answers = []
        for part in block_slices(len(own), 8 * max(len(self.train), len(self.train.features))):
            values = own[part]
            if not self.are_all:
                values = rows[row_of[part]]
                values[:, self.columns] = own[part]
            answers.append(self.classifier.probabilities(values))
        return np.concatenate(answers)
