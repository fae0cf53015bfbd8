"""Simulated expression, with correlated genes, weak markers and two batches."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class Size(NamedTuple):
    samples: int
    features: int
    classes: int


SIZES = {
    "small": Size(100, 200, 2),
    "usual": Size(300, 2_000, 3),
    "10x samples": Size(3_000, 2_000, 3),
    "10x features": Size(300, 20_000, 3),
    "10x classes": Size(300, 2_000, 30),
}


def simulate(size):
    """Give log values and a sample table."""
    rng, (n, width, classes) = np.random.default_rng(2027), size
    label, batch = np.arange(n) % classes, rng.integers(2, size=n)
    values = rng.normal(8, 1, width) + rng.normal(0, 0.6, (n, width))
    values += rng.normal(size=(n, 10)) @ rng.normal(0, 0.15, (10, width))
    values += rng.normal(0, 0.2, (2, width))[batch]
    values[:, :60] += rng.normal(0, 0.3, (classes, 60))[label]
    ids = pd.Index([f"s{i}" for i in range(n)], name="sample")
    samples = {"kind": [f"c{c:02}" for c in label], "plate": [f"p{b}" for b in batch]}
    samples |= {"months": rng.exponential(30, n).round(1), "died": rng.integers(2, size=n)}
    return pd.DataFrame(values, ids, [f"G{i}" for i in range(width)]), pd.DataFrame(samples, ids)
