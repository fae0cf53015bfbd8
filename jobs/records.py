"""What a run writes about itself, so that it opens later without its data or its planner."""

from importlib.metadata import version
from typing import Any

from ..engine.external import AcrossDatasets
from ..engine.keys import code_version, library_versions
from ..engine.models import Ensemble
from ..engine.user_class import UserClass
from .preparation import Job


def manifest_of(job: Job) -> dict[str, Any]:
    parts = [
        part for p in job.pipelines for parts in (p.steps, *p.models.values()) for part in parts
    ]
    parts += [member for p in parts if isinstance(p, Ensemble) for member in p.models]
    return {
        "sweep": job.file.sweep.model_dump(exclude_unset=True),
        "sweep_folder": job.file.folder.resolve(),
        "datasets": {
            name: {
                "fingerprint": loaded.study.stored.sources[0].fingerprint,
                "columns": loaded.column_fingerprints,
                "scale": loaded.study.annotations["scale"][0],
            }
            for name, loaded in job.studies.items()
        },
        "code_version": code_version(),
        "classes": {p.class_path: p.source_version for p in parts if isinstance(p, UserClass)},
        "packages": {"omicsweep": version("omicsweep")} | library_versions(),
        "notes": job.notes,
    }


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


def cell_index(job: Job) -> dict[str, Any]:
    """List the samples, the outer splits, and for each cell the keys of its results."""
    trials = {t: i for i, t in enumerate(dict.fromkeys(cell.trial for cell in job.plan.cells))}
    studies = {s: i for i, s in enumerate(dict.fromkeys(t.evaluation.study for t in trials))}
    return {
        "studies": [
            {
                "samples": study.samples.tolist(),
                "classes": study.classes,
                "labels": study.labels.tolist(),
                "positive": study.positive,
                "groups": study.groups.tolist(),
            }
            for study in studies
        ],
        "splits": [
            {
                "study": studies[trial.evaluation.study],
                "external": isinstance(trial.evaluation.scheme, AcrossDatasets),
                "dataset": trial.evaluation.study.name,
                "validation": trial.evaluation.validation,
                "tune_by": trial.evaluation.tune_by,
                "seed": trial.seed,
                "fold": trial.split.name,
                "train": trial.split.train.tolist(),
                "test": trial.split.test.tolist(),
            }
            for trial in trials
        ],
        "cells": [
            {
                "split": trials[cell.trial],
                "ablation": cell.pipeline.ablation,
                "zero_scheme": cell.pipeline.zero_scheme,
                "model": cell.model,
                "prediction": cell.prediction.key,
                "description": cell.description.key,
            }
            for cell in job.plan.cells
        ],
    }
