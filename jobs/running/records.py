"""What a run writes about itself, so that it opens later without its data or its planner."""

from collections.abc import Iterable, Sequence
from importlib.metadata import version
from typing import Any, TypeVar

from ...engine.external import AcrossDatasets
from ...engine.keys import code_version, digest, library_versions
from ...engine.models import Ensemble
from ...engine.parts import Part
from ...engine.study import Study
from ...engine.trials import Evaluation, Pipeline
from ...engine.user_class import UserClass
from ..sweeps.preparation import Job

T = TypeVar("T")


def manifest_of(job: Job) -> dict[str, Any]:
    parts = [
        part for p in job.pipelines for parts in (p.steps, *p.models.values()) for part in parts
    ]
    parts += [member for p in parts if isinstance(p, Ensemble) for member in p.models]
    return {
        "sweep": job.file.sweep.model_dump(exclude_unset=True),
        "sweep_folder": job.file.folder.resolve(),
        "from_preset": sorted(job.file.from_preset),
        "datasets": {
            name: {
                "fingerprint": loaded.study.stored.sources[0].fingerprint,
                "store": job.folder.relative(loaded.study.stored.sources[0].store),
                "columns": {name: digest(values) for name, values in loaded.table.read.items()},
                "scale": loaded.study.annotations["scale"][0],
            }
            for name, loaded in job.studies.items()
        },
        "code_version": code_version(),
        "classes": {p.class_path: p.source_version for p in parts if isinstance(p, UserClass)},
        "packages": packages(),
        "notes": job.notes,
    }


def packages() -> dict[str, str]:
    return {"omicsweep": version("omicsweep")} | library_versions()


def what_changed(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """Name what makes the old run's results stale. Edits to the sweep never do."""
    changed = []
    if old["code_version"] != new["code_version"]:
        changed.append("omicsweep or one of its numerical libraries")
    changed += [f"the code of {path}" for path in _differing(old["classes"], new["classes"])]
    for name in (name for name in new["datasets"] if name in old["datasets"]):
        before, now = old["datasets"][name], new["datasets"][name]
        if before["fingerprint"] != now["fingerprint"]:
            changed.append(f"the matrix of {name}")
        else:
            columns = _differing(before["columns"], now["columns"])
            changed += [f"the column {column} of {name}" for column in columns]
    if not old["datasets"].keys() & new["datasets"].keys():
        fingerprints = [{d["fingerprint"] for d in run["datasets"].values()} for run in (old, new)]
        if not fingerprints[0] & fingerprints[1]:
            changed.append("every dataset")
    return changed


def _differing(old: dict[str, str], new: dict[str, str]) -> list[str]:
    return [name for name in new if old.get(name, new[name]) != new[name]]


def sample_tables(job: Job) -> dict[str, dict[str, list[str]]]:
    return {
        name: {column: values.tolist() for column, values in loaded.table.annotations.items()}
        for name, loaded in job.studies.items()
    }


def cell_index(job: Job) -> dict[str, Any]:
    """List the samples, the outer splits, the pipelines, and for each cell its results' keys."""
    trials = _numbered(cell.trial for cell in job.plan.cells)
    evaluations = _numbered(trial.evaluation for trial in trials)
    studies = _numbered(evaluation.study for evaluation in evaluations)
    pipelines = _numbered(cell.pipeline for cell in job.plan.cells)
    return {
        "studies": [_study(study) for study in studies],
        "evaluations": [{"study": studies[e.study]} | _evaluation(e) for e in evaluations],
        "splits": [
            {"evaluation": evaluations[t.evaluation], "seed": t.seed, "fold": t.split.name}
            | {"train": t.split.train, "test": t.split.test}
            for t in trials
        ],
        "pipelines": [_pipeline(pipeline) for pipeline in pipelines],
        "cells": [
            [trials[c.trial], pipelines[c.pipeline], c.model, c.prediction.key, c.description.key]
            for c in job.plan.cells
        ],
        "maps": [
            {"study": studies[study], "rows": rows.tolist(), "keys": keys}
            for study, rows, keys in job.maps
        ],
    }


def _numbered(items: Iterable[T]) -> dict[T, int]:
    return {item: position for position, item in enumerate(dict.fromkeys(items))}


def _study(study: Study) -> dict[str, Any]:
    return {
        "samples": study.samples.tolist(),
        "datasets": study.annotations["dataset"].tolist(),
        "n_features": len(study.features),
        "classes": study.classes,
        "labels": study.labels.tolist(),
        "positive": study.positive,
        "groups": study.groups.tolist(),
        "batches": study.annotations["batch"].tolist(),
        "technical": {name: values.tolist() for name, values in study.technical.items()},
        "cautions": study.cautions,
    }


def _evaluation(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "dataset": evaluation.study.name,
        "validation": evaluation.validation,
        "scheme": {"name": evaluation.scheme.name} | evaluation.scheme.settings(),
        "external": isinstance(evaluation.scheme, AcrossDatasets),
        "tune_by": evaluation.tune_by,
    }


def _pipeline(pipeline: Pipeline) -> dict[str, Any]:
    return {
        "ablation": pipeline.ablation,
        "zero_scheme": pipeline.zero_scheme,
        "steps": [_part([step]) for step in pipeline.steps],
        "models": {label: _part(candidates) for label, candidates in pipeline.models.items()},
    }


def _part(candidates: Sequence[Part]) -> dict[str, Any]:
    """Give each setting as the list of the values that were tried."""
    settings = [candidate.settings() for candidate in candidates]
    tried = {
        name: list({repr(s[name]): s[name] for s in settings}.values()) for name in settings[0]
    }
    return {"name": candidates[0].name, "stage": candidates[0].stage, "settings": tried}
