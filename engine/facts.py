"""What one pass over a matrix shows, so that a pipeline can be refused before it runs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..storage.errors import examples


@dataclass(frozen=True)
class Facts:
    """Each text says how many and where, or is empty if no such thing is known."""

    n_samples: int
    n_features: int  # at most
    complete: bool  # known to have no missing value
    missing: str = ""
    negative: str = ""
    zero: str = ""
    empty_samples: str = ""
    shallow_samples: str = ""  # with a total under a tenth of the median
    scales: frozenset[str] = frozenset()
    batches: frozenset[str] = frozenset()

    def transformed(self, **known: Any) -> "Facts":
        """Forget the signs and the scale, and keep the shape and the gaps."""
        unknown = dict.fromkeys(("negative", "zero", "empty_samples", "shallow_samples"), "")
        return replace(self, **unknown | {"scales": frozenset()} | known)


def gather_facts(blocks: Iterable[tuple[np.ndarray, np.ndarray]], features: np.ndarray) -> Facts:
    """`blocks` gives sample ids with their rows of values."""
    counts = {"missing": 0, "negative": 0, "zero": 0}
    first: dict[str, str] = {}
    all_ids, all_totals = [], []
    for ids, values in blocks:
        for kind, found in zip(counts, (np.isnan(values), values < 0, values == 0), strict=True):
            counts[kind] += int(np.count_nonzero(found))
            if counts[kind] and kind not in first:
                row, column = np.unravel_index(found.argmax(), found.shape)
                first[kind] = f"sample {ids[row]!r}, feature {features[column]!r}"
        all_ids.append(ids)
        all_totals.append(np.nansum(np.abs(values), axis=1))
    ids, totals = np.concatenate(all_ids), np.concatenate(all_totals)
    found = {kind: f"{counts[kind]:,} (first: {place})" for kind, place in first.items()}
    return Facts(len(ids), len(features), complete="missing" not in found).transformed(
        **found,
        empty_samples=examples(ids[totals == 0]),
        shallow_samples=examples(ids[totals < np.median(totals) / 10]),
    )
