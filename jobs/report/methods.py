"""A methods paragraph, from what ran."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...engine.evidence.bootstrap import DRAWS
from ...storage.errors import count
from ..results.runs import Run
from ..results.scopes import Scope
from ..results.verdict import metric_name
from .page import Block

SCHEMES = {
    "kfold": "stratified {folds}-fold cross-validation",
    "holdout": "a stratified holdout of {test_size:.0%} of the samples",
    "cohort": "leaving out each cohort in turn",
    "external": "testing on other datasets",
    "leave_dataset_out": "leaving out each dataset in turn",
}
TESTS = {
    "corrected t": "the corrected resampled t-test (Nadeau and Bengio 2003)",
    "bootstrap": f"{DRAWS} bootstrap resamples of the test groups",
}
MAX_NAMED = 15


def methods(run: Run) -> Iterator[Block]:
    for scope in run.scopes:
        yield " ".join(_sentences(scope))
    packages = ", ".join(f"{name} {version}" for name, version in run.manifest["packages"].items())
    yield f"Software: {packages}."


def _sentences(scope: Scope) -> Iterator[str]:
    study, scheme = scope.folds[0].study, scope.scheme
    sizes = zip(study["classes"], np.bincount(study["labels"]), strict=True)
    n_samples, n_groups = len(study["samples"]), len(set(study["groups"]))
    seeds = len({cell.split["seed"] for cell in scope.folds})
    yield (
        f"In {' and '.join(dict.fromkeys(study['datasets']))} ({count(n_samples, 'sample')}, "
        f"{count(study['n_features'], 'feature')}; {', '.join(f'{c} {n}' for c, n in sizes)}), "
        f"we evaluated {count(len(scope.cells), 'configuration')} by "
        f"{SCHEMES[scheme['name']].format(**scheme)}" + f", with {seeds} seeds" * (seeds > 1) + "."
    )
    if n_groups < n_samples:
        yield f"Each of the {n_groups:,} groups of samples stayed on one side of every split."
    pipeline = scope.cells[scope.on_reference][0].pipeline
    if steps := [step for step in pipeline["steps"] if step["name"] != "input"]:
        described = "; ".join(_described(step["stage"], step) for step in steps)
        yield f"The reference pipeline was, in order: {described}."
        yield "Every step was fitted on the training samples of each split."
    models = pipeline["models"]
    yield f"The models were: {'; '.join(_described(*model) for model in models.items())}."
    if any(len(tried) > 1 for model in models.values() for tried in model["settings"].values()):
        yield (
            f"Where several values are given, the best by {metric_name(scope.tune_by)} was chosen "
            f"in up to {scheme['inner_folds']} inner folds, with every step refitted in each."
        )
    for what, names in (
        ("ablations", list(dict.fromkeys(c.ablation for c in scope.cells))),
        (
            "zero schemes",
            list(dict.fromkeys(c.zero_scheme for c in scope.cells if c.zero_scheme != "none")),
        ),
    ):
        if len(names) > 1:
            more = f" and {len(names) - MAX_NAMED:,} more" * (len(names) > MAX_NAMED)
            yield f"The {what} were {', '.join(names[:MAX_NAMED])}{more}."
    yield f"Intervals and paired tests come from {TESTS[scope.test]}, with Holm's adjustment."
    if len(scope.ranking) > 1 and not scope.external:
        yield (
            "The best score was corrected for selection by bootstrapping the out-of-fold "
            "predictions (Tsamardinos et al. 2018)."
        )


def _described(label: str, part: dict[str, Any]) -> str:
    settings = [part["stage"]] * (label != part["stage"])
    for name, tried in part["settings"].items():
        if tried not in ([None], [[]]):
            settings.append(f"{name} {' / '.join(map(_value, tried))}")
    return f"{label} ({', '.join(settings)})" if settings else label


def _value(value: Any) -> str:
    return (
        " + ".join(map(str, value))
        if isinstance(value, list)
        else str(value).replace("None", "none")
    )
