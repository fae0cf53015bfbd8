"""Sample columns as groups to compare, and as the terms of a Cox model."""

from collections import Counter

import numpy as np
import pandas as pd

from ...storage.errors import InputError, examples
from ..studies.sample_table import as_number, find_value

MAX_GROUPS = 12


def as_groups(name: str, values: np.ndarray) -> np.ndarray:
    """A measurement, such as age or a gene, is split at its median."""
    if len(set(values)) <= MAX_GROUPS:
        return values
    numbers = _numbers(name, values)
    high = numbers > (median := np.median(numbers))
    return np.where(high, f"over {median:.4g}", f"up to {median:.4g}").astype(object)


def indicators(name: str, values: np.ndarray, reference: str | None = None) -> pd.DataFrame:
    """One term for each value but the reference, which is the commonest unless it is given."""
    sizes = Counter(values)
    if len(sizes) < 2:
        raise InputError(
            f"{name} has only the value {examples(sizes)}, so there is nothing to compare."
        )
    commonest = max(sorted(sizes), key=sizes.__getitem__)
    base = commonest if reference is None else find_value(reference, values, "reference level")
    others = sorted(sizes.keys() - {base})
    return pd.DataFrame({(f"{name}={level}", base): values == level for level in others})


def covariate_terms(name: str, values: np.ndarray) -> pd.DataFrame:
    """The columns are (term, reference). Numbers stay numbers: their ratio is for one unit more."""
    is_text = np.isnan([as_number(value.replace(",", ".")) for value in values]).any()
    if len(set(values)) < 2 or (is_text and len(set(values)) <= MAX_GROUPS):
        return indicators(name, values)
    return pd.DataFrame({(name, "one unit less"): _numbers(name, values)})


def _numbers(name: str, values: np.ndarray) -> np.ndarray:
    numbers = np.array([as_number(value.replace(",", ".")) for value in values])
    if not np.isfinite(numbers).all():
        raise InputError(
            f"{name} has over {MAX_GROUPS} values, and {examples(values[~np.isfinite(numbers)])} "
            "are not numbers. Merge them into fewer groups, or leave those cells empty."
        )
    return numbers
