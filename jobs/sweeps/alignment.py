"""Decide, before anything runs, which datasets of a split must be aligned."""

from dataclasses import replace
from functools import reduce

import numpy as np

from ...engine.external import MIN_TO_ALIGN, AcrossDatasets, scale_mismatch
from ...engine.numerics.moments import Moments, moments_by
from ...engine.splits import Split
from ...engine.steps import CLR, Log, Step, Zeros
from ...engine.steps.align import Align, AlignTest
from ...engine.study import Study
from ...engine.trials import Pipeline
from ...storage.errors import InputError
from ..studies.matrices import Matrices


class Aligner:
    def __init__(
        self, study: Study, scheme: AcrossDatasets, matrices: Matrices, notes: list[str]
    ) -> None:
        self.study, self.scheme, self.matrices, self.notes = study, scheme, matrices, notes
        self._decided: dict[tuple[object, ...], list[Step]] = {}

    def aligned(self, pipeline: Pipeline, split: Split) -> Pipeline:
        """Insert alignment after the steps that set the scale, or first if there are none."""
        steps = list(pipeline.steps)
        scaling = [step for step in steps if isinstance(step, Log | Zeros | CLR)]
        # Closing each row already puts compositions on one scale.
        is_composition = any(isinstance(step, Zeros | CLR) for step in scaling)
        if self.scheme.align == "none" or (self.scheme.align == "auto" and is_composition):
            return pipeline
        log = next((step for step in scaling if isinstance(step, Log)), None)
        key = split.name, log and log.identity
        if key not in self._decided:
            self._decided[key] = self._decide(split, log)
        if not self._decided[key]:
            return pipeline
        place = steps.index(scaling[-1]) + 1 if scaling else 0
        return replace(pipeline, steps=[*steps[:place], *self._decided[key], *steps[place:]])

    def _decide(self, split: Split, log: Log | None) -> list[Step]:
        datasets = self.study.annotations["dataset"]
        names, sizes = np.unique(datasets[split.train], return_counts=True)
        reference = names[sizes.argmax()]
        others = [(Align, name, split.train[datasets[split.train] == name]) for name in names]
        others.append((AlignTest, datasets[split.test[0]], split.test))
        method = "quantile" if self.scheme.align == "quantile" else "zscore"
        steps, by_class = [], None
        for kind, name, rows in (other for other in others if other[1] != reference):
            shown = split.name if kind is AlignTest else name
            why = f"align is {method}"
            if self.scheme.align == "auto":
                reference_rows = split.train[datasets[split.train] == reference]
                by_class = by_class or self._moments(reference_rows, log, by_label=True)
                own = Moments(*(part[0] for part in self._moments(rows, log, by_label=False)))
                if not (why := scale_mismatch(by_class, own)):
                    self.notes.append(
                        f"{shown} fits the scale of {reference}, so it is not aligned."
                    )
                    continue
            if method == "zscore" and len(rows) < MIN_TO_ALIGN:
                raise InputError(
                    f"{shown} needs aligning to {reference} ({why}), but {len(rows)} samples are "
                    f"too few; that takes {MIN_TO_ALIGN}. Bring it to the same scale, test it "
                    "whole instead of by cohort, or set align: none."
                )
            assumption = " This assumes a similar mix of classes in both." * (method == "zscore")
            self.notes.append(f"{shown} is aligned to {reference} by {method}: {why}.{assumption}")
            steps.append(kind(method, reference, name))
        return steps

    def _moments(self, rows: np.ndarray, log: Log | None, by_label: bool) -> Moments:
        # Only training rows are ever split by label.
        level = self.study.labels if by_label else np.zeros(len(self.study.labels), int)
        parts = []
        for samples, block in self.matrices.blocks(self.study.stored, rows):
            scales = self.study.annotations["scale"][samples]
            block = block.annotated({"level": level[samples], "scale": scales})
            block = log.apply({}, block) if log else block
            parts.append(moments_by(block, "level", np.unique(level[rows])))
        return reduce(Moments.merge, parts)
