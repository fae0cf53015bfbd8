"""LIME (Ribeiro, Singh and Guestrin 2016) for continuous features, around the sample itself."""

import numpy as np
from sklearn.linear_model import Ridge

from ..numerics.moments import Moments
from .players import Players

NEIGHBOURS = 5000


def lime_weights(players: Players, row: np.ndarray, seed: int) -> np.ndarray:
    """Give (players, classes): the change in probability for one training sd, near `row`."""
    own, spread = row[players.columns], Moments.of(players.train.values[:, players.columns])
    steps = np.random.default_rng(seed).standard_normal((NEIGHBOURS, len(own)))
    neighbours = own + steps * np.sqrt(spread.variance)
    answers = players.probabilities(neighbours, row[None].astype(float), np.zeros(NEIGHBOURS, int))
    closeness = np.exp(-0.5 * (steps**2).sum(axis=1) / (0.75**2 * len(own)))
    return Ridge().fit(steps, answers, closeness).coef_.T
