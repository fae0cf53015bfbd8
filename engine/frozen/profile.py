"""What the training matrix looked like, so that new data unlike it can be told."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..data import Data
from ..external import scale_mismatch
from ..numerics.moments import Moments, moments_by
from ..steps import Log

CHECKED_FEATURES = 2000
MAX_SIZE_RATIO = 3


class Profile(NamedTuple):
    typical: np.ndarray  # each feature's mean as it was read
    # The rest is after `log`, if there is one.
    mean: np.ndarray
    sd: np.ndarray
    checked: np.ndarray  # the features that the moments below are of
    by_level: list[np.ndarray]  # `Moments` for each class in each batch
    sizes: list[float]  # the least and the greatest of the samples' mean absolute values

    @classmethod
    def of(cls, blocks: Iterable[Data], levels: np.ndarray, log: Log | None) -> "Profile":
        """Each block is annotated with its rows' "level" and "scale"."""
        raw, logged, by_level, sizes, checked = None, None, [], [], np.empty(0, int)
        for block in blocks:
            checked = np.arange(len(block.features))[:: 1 + len(block.features) // CHECKED_FEATURES]
            raw = _merged(raw, Moments.of(block.values))
            block = log.apply({}, block) if log else block
            logged = _merged(logged, Moments.of(block.values))
            some = block.take_columns(checked)
            by_level = [reduce(Moments.merge, [*by_level, moments_by(some, "level", levels)])]
            sizes += _sizes(some).tolist()
        assert raw and logged
        extremes = [np.nanmin(sizes), np.nanmax(sizes)]
        return cls(
            raw.mean, logged.mean, np.sqrt(logged.variance), checked, [*by_level[0]], extremes
        )

    def compare(self, blocks: Iterable[Data]) -> tuple[str, np.ndarray]:
        """Describe a clear mismatch of scale, if there is one, and mark the samples far outside."""
        moments, sizes = None, []
        for block in blocks:
            some = block.take_columns(self.checked)
            moments = _merged(moments, Moments.of(some.values))
            sizes += _sizes(some).tolist()
        assert moments
        (low, high), size = self.sizes, np.array(sizes)
        outside = (size < low / MAX_SIZE_RATIO) | (size > high * MAX_SIZE_RATIO)
        if outside.mean() > 0.5:
            trained = f"{low:.3g} to {high:.3g}"
            return f"their values average {np.nanmedian(size):.3g} in size, not {trained}", outside
        return scale_mismatch(Moments(*self.by_level), moments), outside


def _merged(so_far: Moments | None, more: Moments) -> Moments:
    return so_far.merge(more) if so_far else more


def _sizes(block: Data) -> np.ndarray:
    known = np.count_nonzero(~np.isnan(block.values), axis=1)
    return np.nansum(np.abs(block.values), axis=1) / np.where(known, known, np.nan)
