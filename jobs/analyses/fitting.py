"""`fit`: train one configuration on all samples, and save it."""

import os
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from distributed import Client

from ...engine.frozen.freezing import plan_freezing
from ...engine.frozen.profile import Profile
from ...engine.planner import Plan, TrialPlanner
from ...engine.splits import KFold
from ...engine.steps import Log
from ...engine.trials import Trial
from ...storage.dataset import require_unused
from ...storage.errors import InputError
from ...storage.model_file import write_model_file
from ..results.scopes import POSITION
from ..results.verdict import rows_of, verdict
from ..running.records import packages
from ..sweeps.binding import bind
from .following_up import FollowUp, Options, following_up, narrowed
from .saved_model import SavedModel, load_model


def fit(
    run: str | os.PathLike[str],
    out: str | os.PathLike[str],
    client: Client | None = None,
    *,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> SavedModel:
    """Whatever the configuration tunes is tuned once more, in inner folds of all samples."""
    if not overwrite or Path(out).is_dir():
        require_unused(Path(out), "Choose another name, or for a file add --overwrite.")
    with following_up(run, client, options) as follow:
        plan, trial = Plan(), _on_all_samples(follow)
        (cell,) = TrialPlanner(plan, trial).add_cells()
        frozen = plan_freezing(plan, cell)
        learned = follow.finish(plan, "Training on all samples").values[frozen.key]
        content = {"about": _provenance(follow)} | _inputs(follow, trial) | learned
    write_model_file(content, Path(out))
    return load_model(out, trust=options.get("trust", ()))


def _on_all_samples(follow: FollowUp) -> Trial:
    trial = follow.trials[0]
    if follow.scope.external:
        if follow.scope.dataset not in follow.job.studies:
            raise InputError("A model is fitted on one dataset. Name it with --dataset.")
        # The training dataset alone, with all its features and nothing aligned.
        study = follow.job.studies[follow.scope.dataset].study
        scheme = KFold(trial.evaluation.scheme.inner_folds)
        evaluation = replace(trial.evaluation, study=study, scheme=scheme)
        pipelines = bind(follow.job.pipelines, study, [])[0]
        trial = narrowed(
            replace(trial, evaluation=evaluation, pipelines=pipelines), follow.configuration
        )
    return trial.on_all_rows()


def _inputs(follow: FollowUp, trial: Trial) -> dict[str, Any]:
    """What `predict` must know of the training data."""
    study, steps = trial.evaluation.study, trial.pipelines[0].steps
    batch_of = np.unique(study.annotations["batch"], return_inverse=True)[1]
    level, scale = batch_of * len(study.classes) + study.labels, study.annotations["scale"]
    blocks = (
        block.annotated({"level": level[rows], "scale": scale[rows]})
        for rows, block in follow.job.matrices.blocks(study.stored, np.arange(len(level)))
    )
    log = next((step for step in steps if isinstance(step, Log)), None)
    batch = follow.job.file.sweep.datasets[study.name].batch
    roles = {role for step in steps for role in step.reads} - {"scale"}
    return {
        "features": study.features.tolist(),
        "positions": study.stored.sources[0].columns,
        "classes": study.classes,
        "scale": scale[0],
        "detected_scale": follow.job.studies[study.name].detected_scale,
        "handles_gaps": not study.facts.complete,
        "columns": {role: role.partition(":")[2] or batch for role in sorted(roles)},
        "profile": Profile.of(blocks, np.unique(level), log)._asdict(),
    }


def _provenance(follow: FollowUp) -> dict[str, Any]:
    run, scope, configuration = follow.run, follow.scope, follow.configuration
    estimate = (
        float(part[POSITION[scope.tune_by]]) for part in scope.finished[configuration].estimate
    )
    score: dict[str, Any] = dict(zip(("mean", "low", "high"), estimate, strict=False))
    for corrected in rows_of(run.winners, configuration)["corrected"]:
        score["corrected"] = corrected
    return {
        "configuration": configuration._asdict(),
        "score": {"metric": scope.tune_by} | score,
        "warnings": verdict(run, scope).warnings if configuration == scope.winner else [],
        "n_samples": len(follow.job.studies[scope.dataset].study.samples),
        "fingerprint": run.manifest["datasets"][scope.dataset]["fingerprint"],
        "packages": packages(),
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "use": "For research use only.",
    }
