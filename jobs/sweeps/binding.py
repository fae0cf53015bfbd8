"""Fit the sweep's pipelines to one study: check them, and leave out steps that would do nothing."""

from dataclasses import replace
from typing import NamedTuple

from ...engine.parts import Part
from ...engine.steps import ComBat
from ...engine.steps.clinical import ROLE, Clinical
from ...engine.steps.floor_share import FloorShare
from ...engine.study import Study
from ...engine.trials import Pipeline, reference_pipeline
from ...storage.errors import InputError, within
from ...storage.names import numbered
from ..results.saved_cells import CLINICAL_ONLY, WITH_CLINICAL


class Demand(NamedTuple):
    """The memory that one part needs on a worker."""

    bytes: float
    what: str


def bind(
    pipelines: list[Pipeline], study: Study, notes: list[str]
) -> tuple[list[Pipeline], Demand]:
    bound, demands = [], [Demand(0, "")]
    for pipeline in [*pipelines, *_clinical(pipelines, study)]:
        with within(f"dataset {study.name}, ablation {pipeline.ablation}"):
            bound.append(_bind_one(pipeline, study, notes, demands))
    return [*bound, *_uncorrected(bound, study, notes)], max(demands)


def _bind_one(
    pipeline: Pipeline, study: Study, notes: list[str], demands: list[Demand]
) -> Pipeline:
    facts, steps = study.facts, []

    def weigh(part: Part) -> None:
        shape = f"{facts.n_samples:,} x {facts.n_features:,}"
        what = f"{part.stage} on {study.name} ({shape}, in the ablation {pipeline.ablation})"
        demands.append(Demand(part.bytes_held(facts), what))

    for step in [FloorShare()] * bool(facts.batches) + list(pipeline.steps):
        if reason := step.idle(facts):
            notes.append(f"{study.name}: {step.name} does nothing, because {reason}.")
            continue
        notes += [f"{study.name}: {note}" for note in step.notes(facts)]
        weigh(step)
        facts = step.check(facts)
        steps.append(step)
    for candidates in pipeline.models.values():
        for model in candidates:
            model.check(facts)
        weigh(candidates[0])
    return replace(pipeline, steps=steps)


def _clinical(pipelines: list[Pipeline], study: Study) -> list[Pipeline]:
    """Do the omics add anything to what the clinic already knows?"""
    columns = tuple(role.removeprefix(ROLE) for role in study.annotations if role.startswith(ROLE))
    if not columns:
        return []
    if taken := {CLINICAL_ONLY, WITH_CLINICAL} & {pipeline.ablation for pipeline in pipelines}:
        raise InputError(f"covariates adds the ablation {min(taken)}. Rename your own.")
    main = reference_pipeline(pipelines)
    return [
        Pipeline(CLINICAL_ONLY, "none", [Clinical(columns, alone=True)], main.models),
        replace(main, ablation=WITH_CLINICAL, steps=[*main.steps, Clinical(columns)]),
    ]


def _uncorrected(pipelines: list[Pipeline], study: Study, notes: list[str]) -> list[Pipeline]:
    """Correction can erase real signal, so the main pipeline also runs without it."""
    corrected = [p for p in pipelines if any(isinstance(step, ComBat) for step in p.steps)]
    if not corrected:
        return []
    main = reference_pipeline(corrected)
    twin = replace(main, steps=[step for step in main.steps if not isinstance(step, ComBat)])
    if any(_identity(pipeline) == _identity(twin) for pipeline in pipelines):
        return []
    name = numbered([*dict.fromkeys(p.ablation for p in pipelines), "no_combat"])[-1]
    notes.append(f"{study.name}: added the ablation {name}, which is {main.ablation} uncorrected.")
    return [replace(twin, ablation=name)]


def _identity(pipeline: Pipeline) -> tuple[object, ...]:
    models = {label: [m.identity for m in grid] for label, grid in pipeline.models.items()}
    return [step.identity for step in pipeline.steps], models
