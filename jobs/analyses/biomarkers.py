"""One table of biomarkers: how often each feature is chosen, and how it differs by class."""

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from ...engine.explaining.operations import plan_effects
from ...engine.planner import Node, Plan
from ...engine.steps import CLR, Zeros
from ..results.verdict import rows_of
from .following_up import FollowUp


def plan_own_effects(plan: Plan, follow: FollowUp) -> Node:
    """On the dataset that the configuration trains on, never on an external test set."""
    first = follow.trials[0]
    study, steps = first.evaluation.study, first.pipelines[0].steps
    is_own = study.annotations["dataset"] == follow.scope.dataset
    rows = np.flatnonzero(is_own if is_own.any() else ~is_own)
    is_closed = any(isinstance(step, Zeros | CLR) for step in steps)
    return plan_effects(
        plan, study, rows, is_closed or "counts" in study.annotations["scale"][rows]
    )


def biomarker_table(follow: FollowUp, effects: Node) -> pd.DataFrame:
    """An effect is for the positive class, or else for the one that stands out most."""
    study, found = follow.trials[0].evaluation.study, follow.run.folder.results[effects.key]
    effect, p = found["effect"], found["p"]
    if study.positive is None:
        label = np.abs(effect).argmax(axis=1)
        fdr = false_discovery_control(p.ravel()).reshape(p.shape)
    else:
        label, fdr = np.full(len(p), study.positive), false_discovery_control(p, axis=0)
    at = np.arange(len(p)), label
    own = {"feature": study.features, "class": np.array(study.classes, object)[label]}
    own |= {"direction": directions(effect[at]), "effect": effect[at], "p": p[at], "fdr": fdr[at]}
    chosen = rows_of(follow.run.features, follow.configuration)[
        ["feature", "frequency", "mean_rank"]
    ]
    return chosen.merge(pd.DataFrame(own), how="left")


def directions(signs: np.ndarray) -> np.ndarray:
    return np.select([signs > 0, signs < 0], ["up", "down"], "").astype(object)
