"""What `audit`, `explain` and `fit` share: one configuration of a run, with its data again."""

import os
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from distributed import Client

from ...engine.planner import Plan
from ...engine.trials import Trial
from ...engine.user_class import find_modules_in, trusting_only
from ...storage.errors import Unfinished
from ..results.choosing import Choice, choose
from ..results.runs import Run, open_run
from ..results.saved_cells import Configuration
from ..results.scopes import Scope
from ..running.compute import Compute, Computed, Where
from ..studies.loading import Opened
from ..sweeps.preparation import Job, expand
from ..sweeps.schema import check_sweep
from ..sweeps.sweep_file import SweepFile


class Options(Choice, Where, total=False):
    trust: Collection[str]  # modules whose `class:` estimators may be imported


@dataclass(frozen=True)
class FollowUp:
    run: Run
    scope: Scope
    configuration: Configuration
    job: Job
    trials: list[Trial]  # of the configuration alone, with the first seed
    compute: Compute

    def finish(self, plan: Plan, title: str) -> Computed:
        computed = self.compute.finish(plan, self.run.folder, title)
        if failures := computed.failures:
            causes = (cause for cause, _ in Counter(failures.values()).most_common(3))
            raise Unfinished(f"Some fits failed: {'; '.join(causes)}")
        return computed


@contextmanager
def following_up(
    path: str | os.PathLike[str], client: Client | None, options: Options
) -> Iterator[FollowUp]:
    given: dict[str, Any] = dict(options)
    trust = given.pop("trust", ())
    choice: Any = {key: given.pop(key, None) for key in Configuration._fields}
    with Compute(client, **given) as compute:
        run = open_run(path)
        scope, configuration = choose(run, choice)
        job = _reopen(run, trust)
        job.require_memory(compute.worker_bytes)
        seed = scope.folds[0].split["seed"]
        trials = [
            narrowed(trial, configuration)
            for trial in job.trials
            if (trial.evaluation.study.name, trial.evaluation.validation) == configuration[:2]
            and trial.seed == seed
        ]
        with run.folder.locked():
            compute.progress.say(f"{scope.dataset}, {scope.validation}: {configuration.name}")
            yield FollowUp(run, scope, configuration, job, trials, compute)


def _reopen(run: Run, trust: Collection[str]) -> Job:
    manifest = run.manifest
    sweep, folder = check_sweep(manifest["sweep"]), Path(manifest["sweep_folder"])
    file = SweepFile(sweep, folder, frozenset(manifest["from_preset"]))
    if trust:
        find_modules_in(folder)
    with trusting_only(trust):
        return expand(file, run.folder, lambda name: Opened(*run.folder.dataset(name), []))


def narrowed(trial: Trial, wanted: Configuration) -> Trial:
    pipeline = next(p for p in trial.pipelines if p.key == (wanted.ablation, wanted.zero_scheme))
    models = {wanted.model: pipeline.models[wanted.model]}
    return replace(trial, pipelines=[replace(pipeline, models=models)])
