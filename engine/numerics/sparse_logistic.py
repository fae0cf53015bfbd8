"""L1 and elastic-net logistic regression for wide data.

scikit-learn's only multinomial solver for these, saga, visits every feature in every pass. Few
coefficients are ever non-zero, so this solves for a working set and adds those that should join it.
"""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning

TOLERANCE = 0.01  # on the optimality conditions, as a share of the penalty
FIRST_SET, MAX_ROUNDS = 100, 50


class SparseLogistic(NamedTuple):
    coefficients: np.ndarray  # (features, classes); for two classes, the first column is 0
    intercepts: np.ndarray

    def predict(self, values: np.ndarray) -> np.ndarray:
        used = np.flatnonzero(self.coefficients.any(axis=1))
        return softmax(values[:, used] @ self.coefficients[used] + self.intercepts, axis=1)


def fit_sparse_logistic(
    values: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    l1_ratio: float = 1.0,
    max_iter: int = 1000,
) -> SparseLogistic:
    """Minimise sum(weights * log loss) + l1_ratio |W|_1 + (1 - l1_ratio) |W|^2 / 2."""
    truth = np.eye(labels.max() + 1)[labels]
    means = values.mean(axis=0, dtype=float)
    centred = values - means
    fitted = SparseLogistic(np.zeros((len(means), truth.shape[1])), np.log(weights @ truth))
    for _ in range(MAX_ROUNDS):
        coefficients = fitted.coefficients
        slope = centred.T @ (weights[:, None] * (fitted.predict(centred) - truth))
        if truth.shape[1] == 2:
            slope[:, 0] = 0  # one coefficient for each feature, as in scikit-learn
        slope += (1 - l1_ratio) * coefficients
        active = coefficients != 0
        excess = np.where(active, 0, np.abs(slope) - l1_ratio)
        residual = np.abs(slope + l1_ratio * np.sign(coefficients))[active]
        if max(excess.max(), residual.max(initial=0)) < TOLERANCE * l1_ratio:
            break
        room = max(FIRST_SET, int(active.sum()))
        worst = np.partition(excess.ravel(), -min(room, excess.size))[-min(room, excess.size)]
        # With its sign fixed, a coefficient's penalty is smooth.
        signs = np.where(active, np.sign(coefficients), -np.sign(slope))
        signs *= active | ((excess > 0) & (excess >= worst))
        fitted = _solve(centred, truth, weights, l1_ratio, fitted, signs, max_iter)
    else:
        warnings.warn("The L1 solver did not converge. Raise max_iter.", ConvergenceWarning, 2)
    return fitted._replace(intercepts=fitted.intercepts - means @ fitted.coefficients)


def _solve(
    values: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
    l1_ratio: float,
    start: SparseLogistic,
    signs: np.ndarray,
    max_iter: int,
) -> SparseLogistic:
    features, n_classes = np.flatnonzero(signs.any(axis=1)), truth.shape[1]
    values, free = values[:, features], np.nonzero(signs[features])
    # Optimising sizes in units of each feature's spread keeps the problem well conditioned.
    units = signs[features][free] / values.std(axis=0)[free[0]]
    small, by_feature = np.zeros((len(features), n_classes)), np.ascontiguousarray(values.T)
    targets = np.ascontiguousarray(weights * truth.T)

    def objective(x: np.ndarray) -> tuple[float, np.ndarray]:
        """It runs thousands of times, so its arrays are (classes, samples), which sums fastest."""
        small[free] = w = x[n_classes:] * units
        logits = small.T @ by_feature + x[:n_classes, None]
        logits -= logits.max(axis=0)
        odds = np.exp(logits)
        totals = odds.sum(axis=0)
        errors = odds * (weights / totals) - targets
        loss = weights @ np.log(totals) - np.vdot(targets, logits)
        penalty = l1_ratio * np.abs(w).sum() + (1 - l1_ratio) * (w @ w) / 2
        slope = ((by_feature @ errors.T)[free] + (1 - l1_ratio) * w) * units
        return loss + penalty, np.concatenate(
            [errors.sum(axis=1), slope + l1_ratio * np.abs(units)]
        )

    x = np.concatenate([start.intercepts, start.coefficients[features][free] / units])
    lower = np.where(np.arange(len(x)) < n_classes, -np.inf, 0)
    precision = TOLERANCE / 4 * l1_ratio * np.abs(units).min(initial=1)
    options = {"maxiter": max_iter, "gtol": precision, "ftol": 0}
    x = minimize(objective, x, (), "L-BFGS-B", True, bounds=Bounds(lower), options=options).x  # pyright: ignore
    small[free] = x[n_classes:] * units
    coefficients = np.zeros_like(start.coefficients)
    coefficients[features] = small
    return SparseLogistic(coefficients, x[:n_classes])
