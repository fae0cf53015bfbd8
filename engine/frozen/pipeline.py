"""Apply a saved pipeline, or refuse samples on which it would give confident nonsense."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...storage.errors import InputError, count, examples
from ..classifier import Classifier
from ..data import Data
from ..external import MIN_TO_ALIGN
from ..facts import gather_facts
from ..numerics.moments import column_moments
from ..scale import Scale, detect_scale
from ..steps import CLR, Log, Quantile, Zeros
from ..steps.log import UNLOGGED
from .encoding import decode_model, decode_state, decode_step
from .new_samples import NewSamples
from .profile import Profile

MAX_ABSENT = 0.2  # of the features that reach the model
MAX_GAPS = 0.5  # in one sample; and of all features, where a step normalises over them
SCALE_VALUES = 2**18


@dataclass(frozen=True)
class Allowances:
    align: bool = False
    scale: Scale | None = None  # if not to be detected
    absent_as_zero: bool = False


class FrozenPipeline:
    def __init__(self, saved: dict[str, Any]) -> None:
        self.saved, self.profile = saved, Profile(**saved["profile"])
        self.features, self.classes = (np.array(saved[n], object) for n in ("features", "classes"))
        self.steps = [(decode_step(step), decode_state(step["state"])) for step in saved["steps"]]
        states, labels = (
            [decode_state(state) for state in saved["states"]],
            np.arange(len(self.classes)),
        )
        self.classifier = Classifier(
            decode_model(saved["model"]), states, saved["blend"], labels, len(labels)
        )
        self.log = next((step for step, _ in self.steps if isinstance(step, Log)), None)
        self.closing = next((step for step, _ in self.steps if isinstance(step, Zeros | CLR)), None)
        self.used = np.isin(self.features, saved["model_features"])
        self.reads_omics = not any(getattr(step, "alone", False) for step, _ in self.steps)
        if not self.used.any():  # components, which draw on every feature
            self.used[:] = True

    def probabilities(
        self, new: NewSamples, present: np.ndarray, allowed: Allowances, notes: list[str]
    ) -> Iterator[np.ndarray]:
        """`new` has the model's features, NaN where not `present`. Every check comes first."""
        new = new.annotated({"scale": np.full(len(new), self.saved["scale"], object)})
        if self.reads_omics:
            new = self._with_enough_features(new, present, allowed, notes)
            new = self._on_the_training_scale(new, allowed, notes)
        for step, learned in self.steps:
            state = step.adapt(learned, new)
            added = state.get("counts", {}).items() - learned.get("counts", {}).items()
            notes += [f"{step.stage}: {n:,} {what}." for what, n in sorted(added) if n]
            new = new.map(partial(step.apply, state))
        return (self.classifier.probabilities(block.values) for block in new.blocks())

    def _with_enough_features(
        self, new: NewSamples, present: np.ndarray, allowed: Allowances, notes: list[str]
    ) -> NewSamples:
        absent, needed = self.features[self.used & ~present], int(self.used.sum())
        normalises = self.saved["scale"] == "counts" or any(
            isinstance(s, Quantile) for s, _ in self.steps
        )
        if not allowed.absent_as_zero:
            remedy = (
                "Name the features as in training, with --feature-map or --rank if need be. If "
                "they are absent because nothing was detected, add --absent-as-zero."
            )
            if len(absent) > MAX_ABSENT * needed:
                raise InputError(
                    f"{len(absent):,} of the {needed:,} features that the model uses are absent "
                    f"({examples(absent)}); the limit is {MAX_ABSENT:.0%}. {remedy}"
                )
            if normalises and (~present).mean() > MAX_GAPS:
                raise InputError(
                    f"{(~present).sum():,} of {len(present):,} features are absent, and the model "
                    f"normalises each sample over all of them. {remedy}"
                )
        if not present.all():
            as_zero = allowed.absent_as_zero or self.closing
            notes.append(
                f"{count(int((~present).sum()), 'feature')} absent, {len(absent):,} of them used "
                f"by the model: {'taken as 0' if as_zero else 'filled in from the training data'}."
            )
            if as_zero:
                new = new.map(lambda block: block.with_values(np.where(present, block.values, 0)))
        gaps = np.concatenate([np.isnan(b.values[:, self.used]).mean(axis=1) for b in new.blocks()])
        if len(sparse := new.ids[gaps > MAX_GAPS]):
            raise InputError(
                f"Most of the model's features are missing in {examples(sparse)}. "
                "Remove those samples."
            )
        return new

    def _on_the_training_scale(
        self, new: NewSamples, allowed: Allowances, notes: list[str]
    ) -> NewSamples:
        first = next(new.blocks()).values[: 1 + SCALE_VALUES // len(self.features)]
        scale = allowed.scale or detect_scale(first)
        why = self._other_kind(scale, first, stated=bool(allowed.scale))
        if self.closing:  # which puts counts, percentages and fractions on one scale
            if why:
                raise InputError(
                    f"The model needs abundances, but {why}. If that is wrong, set --scale."
                )
            self.closing.check(replace(gather_facts(_with_ids(new), self.features), missing=""))
            return new.map(partial(self._filled, 0.0))
        logged = new.map(partial(self.log.apply, {})) if self.log else new
        mismatch, outside = self.profile.compare(logged.blocks())
        if why := why or mismatch:
            return self._aligned(new, scale, why, allowed, notes)
        if outside.any():
            raise InputError(
                f"The values of {examples(new.ids[outside])} are far outside those of every "
                "training sample. Check or remove those samples."
            )
        notes += ["The samples fit the training scale, so they are not aligned."] * allowed.align
        return new.map(partial(self._filled, self.profile.typical))

    def _other_kind(self, scale: Scale, values: np.ndarray, stated: bool) -> str:
        trained = [self.saved["scale"], *([] if stated else [self.saved["detected_scale"]])]
        are_small_counts = scale == "log" and not stated and not np.nansum(values % 1)
        if any(
            ((scale in UNLOGGED) or are_small_counts) == (other in UNLOGGED) for other in trained
        ):
            return ""
        if are_small_counts and "log" in trained:
            return ""
        return f"these values are on the {scale} scale, and it was trained on {trained[0]}"

    def _aligned(
        self, new: NewSamples, scale: Scale, why: str, allowed: Allowances, notes: list[str]
    ) -> NewSamples:
        if not allowed.align:
            raise InputError(
                f"The samples are not on the model's scale: {why}. Bring them to it, or add "
                "--align, which assumes a mix of classes like that of the training data."
            )
        if len(new) < MIN_TO_ALIGN:
            raise InputError(
                f"The samples are not on the model's scale ({why}), and {len(new)} are too few to "
                f"align; that takes {MIN_TO_ALIGN}."
            )
        notes.append(f"Aligned by zscore: {why}. This assumes a similar mix of classes in both.")
        if self.log or self.saved["scale"] not in UNLOGGED:
            new = new.map(partial((self.log or Log()).apply, {"scale": scale}))
        own = column_moments(new)

        def aligned(block: Data) -> Data:
            z = np.nan_to_num((block.values - own.mean) / own.divisor)
            values = block.with_values(z * self.profile.sd + self.profile.mean)
            return values.annotated({"scale": np.full(len(block), "log", object)})

        return new.map(aligned)

    def _filled(self, fill: np.ndarray | float, block: Data) -> Data:
        """A pipeline that was trained with gaps has its own way with them."""
        gaps = np.isnan(block.values)
        if self.saved["handles_gaps"] or not gaps.any():
            return block
        return block.with_values(np.where(gaps, fill, block.values))


def _with_ids(new: NewSamples) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for block in new.annotated({"id": new.ids}).blocks():
        yield block.annotations["id"], block.values
