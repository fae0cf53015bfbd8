"""What an audit evaluates: permuted labels, and pipelines that leak on purpose."""

from dataclasses import replace

import numpy as np

from .keys import derive_seed
from .planner import Matrix, TrialPlanner
from .study import Study
from .trials import Pipeline, Trial


def permuted(study: Study, permutation: int) -> Study:
    """Shuffle labels within each group of mixed classes, and between the groups of one class.

    Labels stay within their dataset. Each permutation is the same however many are asked for.
    """
    rng = np.random.default_rng(derive_seed("permutation", permutation))
    labels = study.labels.copy()
    group_of = np.unique(study.groups, return_inverse=True)[1]
    members = np.split(np.argsort(group_of, kind="stable"), np.cumsum(np.bincount(group_of))[:-1])
    uniform = [rows for rows in members if not np.ptp(labels[rows])]
    for rows in (rows for rows in members if np.ptp(labels[rows])):
        labels[rows] = rng.permutation(labels[rows])
    for source in np.unique(study.stored.source_of):
        own = [rows for rows in uniform if study.stored.source_of[rows[0]] == source]
        for rows, label in zip(own, rng.permutation([labels[r[0]] for r in own]), strict=True):
            labels[rows] = label
    return replace(study, labels=labels)


def ungrouped(study: Study) -> Study:
    return replace(study, groups=np.array([f"s:{i}" for i in range(len(study.samples))], object))


def resplit(trial: Trial, study: Study) -> list[Trial]:
    """Split an altered study as `trial`'s was."""
    evaluation = replace(trial.evaluation, study=study)
    splits = evaluation.scheme.outer(study, trial.seed)
    return [replace(trial, evaluation=evaluation, split=split) for split in splits]


class LeakyPlanner(TrialPlanner):
    """Fits every step on all rows, test rows and their labels included."""

    def preprocessed(self, pipeline: Pipeline) -> tuple[Matrix, list[Matrix]]:
        everything, _ = TrialPlanner(self.plan, self.trial.on_all_rows()).preprocessed(pipeline)
        matrices = [self.outer, *(self.inner if pipeline.chooses else [])]
        for step, state in everything.states:
            matrices = [self.applied(step, self.ready_for(step, m), state) for m in matrices]
        return matrices[0], matrices[1:]
