"""Calibration and net benefit, for each class against the rest, over all test samples."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from ...engine.evidence.bootstrap import pooled
from ...engine.evidence.calibration import net_benefit, reliability
from ..results.saved_cells import CONFIGURATION
from ..results.scopes import Scope

THRESHOLDS = np.array([0.3, 0.5, 0.7])


def calibration_table(scopes: list[Scope]) -> pd.DataFrame:
    return _by_class(scopes, reliability, ["bin_start", "n", "forecast", "observed"])


def net_benefit_table(scopes: list[Scope]) -> pd.DataFrame:
    measure = partial(net_benefit, thresholds=THRESHOLDS)
    return _by_class(scopes, measure, ["threshold", "net_benefit", "treat_all"])


def _by_class(
    scopes: list[Scope], measure: Callable[..., dict[str, np.ndarray]], columns: list[str]
) -> pd.DataFrame:
    rows = []
    for scope in scopes:
        for configuration in scope.finished:
            for tested_on, cells in scope.by_test_set(configuration).items():
                p = pooled(cell.predictions for cell in cells)
                for label, name in enumerate(cells[0].study["classes"]):
                    found = measure(p.probabilities[:, label], p.truth == label)
                    points = zip(*(found[column].tolist() for column in columns), strict=True)
                    rows += [(*configuration, tested_on, name, *point) for point in points]
    return pd.DataFrame(rows, columns=[*CONFIGURATION, "tested_on", "class", *columns])
