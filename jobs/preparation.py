"""Everything that can be checked and decided before a worker starts. Nothing here writes."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from pathlib import Path

from ..engine.metrics import METRICS
from ..engine.planner import Evaluation, Pipeline, Plan, make_plan
from ..engine.splits import SCHEMES, Scheme
from ..engine.study import Study
from ..storage.errors import InputError, count, examples, unknown, within
from ..storage.run_folder import RunFolder
from .pipelines import expand_pipelines
from .schema import Sweep
from .studies import LoadedStudy, load_study
from .sweep_file import SweepFile, SweepSource, read_sweep

MAX_PREDICTIONS = 5_000_000


@dataclass(frozen=True)
class Job:
    file: SweepFile
    folder: RunFolder
    studies: dict[str, LoadedStudy]
    pipelines: list[Pipeline]
    plan: Plan
    notes: list[str]


def prepare(source: SweepSource, out: Path) -> Job:
    file, folder, notes = read_sweep(source), RunFolder(out), []
    sweep = file.sweep
    # Last on the path, so that a module beside the sweep file can never hide an installed one.
    if (beside := str(file.folder.resolve())) not in sys.path:
        sys.path.append(beside)
    pipelines = expand_pipelines(file, notes)
    schemes = _schemes(sweep)
    if sweep.tune_by is not None and sweep.tune_by not in METRICS:
        raise InputError(f"tune_by: {unknown('metric', sweep.tune_by, METRICS)}")
    studies = {name: load_study(name, file, folder, notes) for name in sweep.datasets}
    evaluations = []
    for name, (scheme, datasets) in schemes.items():
        for study in (studies[dataset].study for dataset in datasets):
            tune_by = sweep.tune_by or ("auroc" if len(study.classes) == 2 else "balanced_accuracy")
            evaluations.append(Evaluation(study, name, scheme, tune_by))
    for study in dict.fromkeys(evaluation.study for evaluation in evaluations):
        _check_input(study, pipelines)
    seeds = list(dict.fromkeys(sweep.seeds))
    _check_size(evaluations, pipelines, len(seeds))
    plan = make_plan(evaluations, pipelines, seeds)
    notes += dict.fromkeys(_split_notes(plan))
    return Job(file, folder, studies, pipelines, plan, notes)


def _schemes(sweep: Sweep) -> dict[str, tuple[Scheme, list[str]]]:
    """Give each validation, by name, with the datasets that it covers."""
    schemes = {}
    with within("validation"):
        for entry in sweep.validation:
            parameters = {"scheme": entry} if isinstance(entry, str) else dict(entry)
            kind = str(parameters.pop("scheme", "kfold"))
            name = str(parameters.pop("name", kind))
            datasets = parameters.pop("datasets", list(sweep.datasets))
            datasets = [str(d) for d in (datasets if isinstance(datasets, list) else [datasets])]
            if kind not in SCHEMES:
                raise InputError(unknown("scheme", kind, SCHEMES))
            if name in schemes:
                raise InputError(f"two entries are named {name!r}. Give each its own name.")
            if not datasets:
                raise InputError(f"{name} has an empty list of datasets.")
            for dataset in set(datasets) - sweep.datasets.keys():
                raise InputError(unknown("dataset", dataset, sweep.datasets))
            scheme = SCHEMES[kind].build(parameters, also_valid=("scheme", "name", "datasets"))
            schemes[name] = scheme, list(dict.fromkeys(datasets))
    return schemes


def _check_input(study: Study, pipelines: list[Pipeline]) -> None:
    for pipeline in pipelines:
        with within(f"dataset {study.name}, ablation {pipeline.ablation}"):
            facts = study.facts
            for step in pipeline.steps:
                facts = step.check(facts)
            for candidates in pipeline.models.values():
                candidates[0].check(facts)


def _check_size(evaluations: list[Evaluation], pipelines: list[Pipeline], n_seeds: int) -> None:
    grids = [len(grid) for pipeline in pipelines for grid in pipeline.models.values()]
    size = 0
    for evaluation in evaluations:
        scheme = evaluation.scheme
        per_split = sum(1 if grid == 1 else grid * scheme.inner_folds for grid in grids)
        size += prod([per_split, getattr(scheme, "folds", 1), n_seeds])
    if size > MAX_PREDICTIONS:
        raise InputError(
            f"The sweep asks for {size:,} sets of predictions, inner folds included; the limit is "
            f"{MAX_PREDICTIONS:,}. Use smaller grids or fewer seeds, or split the sweep."
        )


def _split_notes(plan: Plan) -> Iterator[str]:
    for trial in dict.fromkeys(cell.trial for cell in plan.cells):
        study, split = trial.evaluation.study, trial.split
        place = f"{study.name}: {trial.evaluation.validation} fold {split.name}"
        if dropped := len(study.samples) - len(split.train) - len(split.test):
            yield f"{place} drops {count(dropped, 'training sample')} whose group is held out."
        for rows, consequence in (
            (split.test, "tests no {}, so scores cover only the classes that it has."),
            (split.train, "trains on no {}, so it cannot predict that."),
        ):
            present = set(study.labels[rows])
            if absent := [c for label, c in enumerate(study.classes) if label not in present]:
                yield f"{place} {consequence.format(examples(absent, limit=5))}"
