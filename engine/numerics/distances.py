"""Pairwise distances, shared by the kernel and neighbour methods."""

import numpy as np


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    centre = others.mean(axis=0, dtype=float)  # large offsets would cancel and lose digits
    is_own, others = rows is others, others - centre
    rows = others if is_own else rows - centre  # NumPy then computes only half of the product
    norms, other_norms = (np.einsum("ij,ij->i", side, side) for side in (rows, others))
    return np.maximum(norms[:, None] + other_norms - 2 * (rows @ others.T), 0)
