"""Sample columns as numbers for a linear model."""

from collections.abc import Iterable

import numpy as np

from ..data import Samples

# For a numeric column its training mean, and otherwise its training values.
Levels = dict[str, float | list[str]]


def covariate_levels(data: Samples, roles: Iterable[str]) -> Levels:
    levels: Levels = {}
    for role in roles:
        known = [value for value in data.annotations[role] if value]
        try:
            levels[role] = float(np.mean(np.array(known or [0], float)))
        except ValueError:
            levels[role] = sorted(set(known))
    return levels


def design_matrix(data: Samples, levels: Levels) -> np.ndarray:
    """Centre numbers, and give each value but the first an indicator. A missing value gives 0."""
    columns = [np.empty((len(data), 0))]
    for role, level in levels.items():
        text = data.annotations[role]
        if isinstance(level, list):
            columns.append(text[:, None] == np.array(level[1:], object))
        else:
            columns.append(np.where(text == "", level, text).astype(float)[:, None] - level)
    return np.hstack(columns)


def design_names(levels: Levels) -> list[str]:
    names = []
    for role, level in levels.items():
        names += [f"{role}={value}" for value in level[1:]] if isinstance(level, list) else [role]
    return names
