"""The sequential heart of a stratified, grouped split."""

import numpy as np

from .compiling import kernel


@kernel
def deal(
    members: np.ndarray, sizes: np.ndarray, shares: np.ndarray, order: np.ndarray
) -> np.ndarray:
    """Give each group's part. `members` is (groups, classes): a group's share of each class."""
    filled, rows_in = np.zeros((len(shares), members.shape[1])), np.zeros(len(shares))
    part_of = np.empty(len(members), np.int64)
    for group in order:
        best, least = 0, (1e300, 1e300)
        for part in range(len(shares)):
            rise = 0.0
            for label, share in enumerate(members[group]):
                rise += (2 * filled[part, label] + share) * share
            cost = np.rint(rise / shares[part] * 1e12), rows_in[part] / shares[part]
            if cost < least:
                best, least = part, cost
        part_of[group] = best
        rows_in[best] += sizes[group]
        for label, share in enumerate(members[group]):
            filled[best, label] += share
    return part_of
