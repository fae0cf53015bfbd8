"""Kaplan-Meier, log-rank and Cox, from lifelines."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.exceptions import ConvergenceError, ConvergenceWarning
from lifelines.statistics import multivariate_logrank_test, proportional_hazard_test
from lifelines.utils import concordance_index, median_survival_times

from ...storage.errors import InputError

RIDGE = 0.01  # for genes, which are correlated


class Outcomes(NamedTuple):
    times: np.ndarray
    events: np.ndarray

    def take(self, rows: np.ndarray) -> "Outcomes":
        return Outcomes(self.times[rows], self.events[rows])


def kaplan_meier(outcomes: Outcomes, groups: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give the curves, and a row for each group."""
    curves, rows = [], []
    for name in sorted(set(groups)):
        own = outcomes.take(groups == name)
        fitted: Any = KaplanMeierFitter().fit(*own)
        estimates = pd.concat([fitted.survival_function_, fitted.confidence_interval_], axis=1)
        curve = estimates.set_axis(["survival", "lower", "upper"], axis=1)
        curve = curve.join(fitted.event_table[["at_risk", "observed", "censored"]])
        curves.append(curve.rename_axis("time").reset_index().assign(group=name))
        bounds = np.ravel(median_survival_times(fitted.confidence_interval_))
        rows.append(
            [name, len(own.times), int(own.events.sum()), fitted.median_survival_time_, *bounds]
        )
    table = pd.DataFrame(rows, columns=["group", "n", "events", "median", "lower", "upper"])
    curve = pd.concat(curves, ignore_index=True)
    return curve[["group", *curve.columns[:-1]]], table.replace(np.inf, np.nan)


def log_rank(outcomes: Outcomes, groups: np.ndarray) -> dict[str, float]:
    test: Any = multivariate_logrank_test(outcomes.times, groups, outcomes.events)
    return {"statistic": test.test_statistic, "df": test.degrees_of_freedom, "p": test.p_value}


class Cox:
    """`terms` is (samples, terms). Ties are handled as by Efron."""

    def __init__(self, outcomes: Outcomes, terms: np.ndarray, ridge: float = 0.0) -> None:
        self.data = pd.DataFrame(terms, dtype=float).rename(columns=str)
        self.data = self.data.assign(time=outcomes.times, event=outcomes.events)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ConvergenceWarning)  # the intervals show it
                warnings.simplefilter("ignore", RuntimeWarning)
                self.fitted: Any = CoxPHFitter(penalizer=ridge).fit(self.data, "time", "event")
                self.summary = self.fitted.summary
        except (ConvergenceError, np.linalg.LinAlgError) as error:
            raise InputError(
                "The Cox model does not converge. One term may repeat another, or there may be too "
                "few events. Use fewer covariates, or merge small groups."
            ) from error

    def table(self) -> pd.DataFrame:
        """`proportional_p` tests each term's Schoenfeld residuals for a trend over time."""
        names = ["exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%", "p"]
        table = self.summary[names].set_axis(["hazard_ratio", "lower", "upper", "p"], axis=1)
        trend: Any = proportional_hazard_test(self.fitted, self.data, time_transform="km")
        return table.assign(proportional_p=trend.summary["p"]).reset_index(drop=True)

    def concordance(self, outcomes: Outcomes, terms: np.ndarray) -> float:
        """Harrell's C-index; NaN if no two samples can be ordered."""
        try:
            risks = terms @ self.fitted.params_.to_numpy()
            return float(concordance_index(outcomes.times, -risks, outcomes.events))
        except ZeroDivisionError:
            return np.nan
