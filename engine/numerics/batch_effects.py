"""ComBat's arithmetic, from sums that combine over blocks of rows.

The model is y = mean + z . slopes + sd * (gamma + delta * noise), with gamma and delta for each
batch and feature. Its conventions are those of Bioconductor's sva, whose results it matches.
"""

from typing import Any, NamedTuple

import numpy as np

TOLERANCE, MAX_ROUNDS = 1e-7, 200


class BatchSums(NamedTuple):
    """Sums over the rows with a value, of u u', u y and y^2, where u is 1 and the covariates."""

    uu: np.ndarray  # (batches, features, 1 + covariates, 1 + covariates)
    uy: np.ndarray  # (batches, features, 1 + covariates)
    yy: np.ndarray  # (batches, features)

    @classmethod
    def of(
        cls, values: np.ndarray, design: np.ndarray, batch_of: np.ndarray, batches: list[str]
    ) -> "BatchSums":
        parts = []
        for rows in (batch_of == batch for batch in batches):
            u, y = np.insert(design[rows], 0, 1, axis=1), values[rows].astype(float)
            missing, width = np.isnan(y), u.shape[1]
            y[missing] = 0
            uu = (~missing).T @ (u[:, :, None] * u[:, None, :]).reshape(len(u), width * width)
            parts.append((uu.reshape(-1, width, width), y.T @ u, np.einsum("ij,ij->j", y, y)))
        return cls(*map(np.array, zip(*parts, strict=True)))

    def merge(self, other: "BatchSums") -> "BatchSums":
        return BatchSums(*map(np.add, self, other))

    @property
    def n(self) -> np.ndarray:
        return self.uu[..., 0, 0]

    @property
    def varies(self) -> np.ndarray:
        return self.centred()[2] > 1e-12 * self.yy

    def centred(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give the sums of z z', z y and y^2 about each batch's means."""
        n, z, y = np.maximum(self.n, 1), self.uu[..., 0, 1:], self.uy[..., 0]
        zz = self.uu[..., 1:, 1:] - z[..., :, None] * z[..., None, :] / n[..., None, None]
        return zz, self.uy[..., 1:] - z * (y / n)[..., None], self.yy - y * y / n

    def residuals(self, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give each batch's mean and sum of squared deviations, less the covariates' effect."""
        zz, zy, yy = self.centred()
        total = self.uy[..., 0] - np.einsum("bfi,fi->bf", self.uu[..., 0, 1:], slopes)
        explained = np.einsum("bfi,fi->bf", 2 * zy - np.einsum("bfij,fj->bfi", zz, slopes), slopes)
        return total / np.maximum(self.n, 1), np.maximum(yy - explained, 0)


def fit_location_and_scale(
    sums: BatchSums, sizes: np.ndarray, reference: int | None
) -> dict[str, Any]:
    """Give the `slopes`, and the `mean` and `sd` that every batch is moved to."""
    zz, zy, _ = (part.sum(axis=0) for part in sums.centred())
    # A covariate that the batch determines has no effect of its own, and gets no slope.
    slopes = np.einsum("fij,fj->fi", np.linalg.pinv(zz, 1e-10, hermitian=True), zy)
    means, squares = sums.residuals(slopes)
    weights = sizes / sizes.sum() if reference is None else np.eye(len(sizes))[reference]
    has_gaps = (sums.n < sizes[:, None]).any()  # sva then divides by n - 1
    freedom = np.maximum(sums.n[weights > 0].sum(axis=0) - has_gaps, 1)
    sd = np.sqrt(squares[weights > 0].sum(axis=0) / freedom)
    return {"slopes": slopes, "mean": weights @ means, "sd": sd}


def shrunken_effects(sums: BatchSums, fitted: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """Give each batch's shift (sd * gamma) and stretch (1 / delta): 0 and 1 where not usable."""
    means, squares = sums.residuals(fitted["slopes"])
    shift, stretch = np.zeros_like(means), np.ones_like(means)
    for batch, usable in enumerate(fitted["usable"] & sums.varies):
        if usable.sum() > 1:  # the priors are spreads over features
            sd = fitted["sd"][usable]
            gamma = (means[batch, usable] - fitted["mean"][usable]) / sd
            gamma, variance = _shrink(gamma, squares[batch, usable] / sd**2, sums.n[batch, usable])
            shift[batch, usable], stretch[batch, usable] = gamma * sd, variance**-0.5
    return shift, stretch


def _shrink(raw: np.ndarray, squares: np.ndarray, n: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Iterate the posterior means of gamma (normal prior) and delta^2 (inverse gamma prior)."""
    gamma, variance = raw, np.maximum(squares / (n - 1), 1e-12)
    centre, spread = raw.mean(), raw.var(ddof=1)
    shape = 2 + variance.mean() ** 2 / max(variance.var(ddof=1), 1e-12)
    scale = variance.mean() * (shape - 1)
    for _ in range(MAX_ROUNDS):
        before = gamma, variance
        gamma = (spread * n * raw + variance * centre) / (spread * n + variance)
        variance = (scale + (squares + n * (raw - gamma) ** 2) / 2) / (n / 2 + shape - 1)
        if np.abs(np.subtract((gamma, variance), before)).max() < TOLERANCE:
            break
    return gamma, variance
