"""Estimators that misbehave on request, for `class:`."""

import os
import time
from pathlib import Path

from sklearn.dummy import DummyClassifier


class Troubled(DummyClassifier):
    """While the file `flag` exists, fitting on `rows` rows (or any) goes wrong as `how` says."""

    def __init__(self, flag, how="raise", rows=None):
        super().__init__()
        self.flag, self.how, self.rows = flag, how, rows

    def fit(self, X, y):
        if Path(self.flag).exists() and self.rows in (None, len(X)):
            if self.how == "raise":
                raise RuntimeError("out of order")
            if self.how == "die":
                os._exit(1)
            Path(f"{self.flag}.reached").touch()
            time.sleep(60)
        return super().fit(X, y)
