"""Expand a sweep's validation schemes into trials."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...engine.external import AcrossDatasets, External, LeaveDatasetOut
from ...engine.parts import listed
from ...engine.splits import Holdout, KFold, LeaveCohortOut, Scheme
from ...engine.study import Study
from ...engine.trials import Evaluation, Pipeline, Trial
from ...storage.errors import InputError, count, examples, unknown, within
from ..studies.combining import combine
from ..studies.matrices import Matrices
from .alignment import Aligner
from .binding import Demand, bind
from .schema import Sweep

SCHEMES: dict[str, type[Scheme]] = {
    scheme.name: scheme for scheme in (KFold, Holdout, LeaveCohortOut, External, LeaveDatasetOut)
}


@dataclass(frozen=True)
class Validation:
    name: str
    scheme: Scheme
    combinations: list[tuple[str, ...]]  # of datasets; each becomes one study


def read_validations(sweep: Sweep) -> list[Validation]:
    validations: dict[str, Validation] = {}
    with within("validation"):
        for entry in sweep.validation:
            parameters = {"scheme": entry} if isinstance(entry, str) else dict(entry)
            kind = str(parameters.pop("scheme", "kfold"))
            name = str(parameters.pop("name", kind))
            datasets = [str(d) for d in listed(parameters.pop("datasets", list(sweep.datasets)))]
            if kind not in SCHEMES:
                raise InputError(unknown("scheme", kind, SCHEMES))
            if name in validations or name.removesuffix(UNALIGNED) in validations:
                raise InputError(f"two entries are named {name!r}. Give each its own name.")
            if not datasets:
                raise InputError(f"{name} has an empty list of datasets.")
            for dataset in set(datasets) - sweep.datasets.keys():
                raise InputError(unknown("dataset", dataset, sweep.datasets))
            scheme = SCHEMES[kind].build(parameters, also_valid=("scheme", "name", "datasets"))
            combinations = scheme.combinations(list(dict.fromkeys(datasets)))
            validations[name] = Validation(name, scheme, combinations)
    return list(validations.values())


UNALIGNED = "_unaligned"


@dataclass
class TrialMaker:
    sweep: Sweep
    pipelines: list[Pipeline]
    studies: dict[str, Study]
    matrices: Matrices
    notes: list[str]
    demand: Demand = Demand(0, "")  # noqa: RUF009

    def trials(self, validation: Validation) -> list[Trial]:
        """Where anything is aligned, the same trials follow unaligned, under their own name."""
        trials, unaligned, tune_by = [], [], self.sweep.tune_by
        for datasets in validation.combinations:
            place = f"{validation.name} on {' and '.join(datasets)}"
            with within(place):
                study = self._study(validation.scheme, datasets, place)
            pipelines, demand = bind(self.pipelines, study, self.notes)
            self.demand = max(self.demand, demand)
            n_classes = len(self.studies.get(study.name, study).classes)
            metric = tune_by or ("auroc" if n_classes == 2 else "balanced_accuracy")
            evaluation = Evaluation(study, validation.name, validation.scheme, metric)
            twin = replace(evaluation, validation=validation.name + UNALIGNED)
            with within(place):
                for trial, plain in self._splits(evaluation, pipelines):
                    trials.append(trial)
                    unaligned.append(replace(plain, evaluation=twin))
                    self.notes += _split_notes(trial)
        pairs = zip(trials, unaligned, strict=True)
        return trials + unaligned if any(a.pipelines != b.pipelines for a, b in pairs) else trials

    def _study(self, scheme: Scheme, datasets: tuple[str, ...], place: str) -> Study:
        studies = [self.studies[name] for name in datasets]
        if (
            isinstance(scheme, External | KFold | Holdout | LeaveCohortOut)
            and len(studies[0].classes) < 2
        ):
            raise InputError(
                f"there is only one class, {examples(studies[0].classes)}. Training needs two; "
                "check label and where."
            )
        if not isinstance(scheme, AcrossDatasets):
            return studies[0]
        said: list[str] = []
        study = combine(
            scheme.study_name(datasets), studies, scheme.ids == "shared", self.matrices, said
        )
        self.notes += [f"{place}: {note}" for note in said]
        return study

    def _splits(
        self, evaluation: Evaluation, pipelines: list[Pipeline]
    ) -> Iterator[tuple[Trial, Trial]]:
        """Give each trial with and without alignment."""
        study, scheme, aligner = evaluation.study, evaluation.scheme, None
        if isinstance(scheme, AcrossDatasets):
            aligner = Aligner(study, scheme, self.matrices, self.notes)
        for seed in dict.fromkeys(self.sweep.seeds):
            for split in scheme.outer(study, seed):
                plain = Trial(evaluation, seed, split, pipelines)
                aligned = [aligner.aligned(p, split) for p in pipelines] if aligner else pipelines
                yield replace(plain, pipelines=aligned), plain


def _split_notes(trial: Trial) -> Iterator[str]:
    study, split = trial.evaluation.study, trial.split
    place = f"{study.name}: {trial.evaluation.validation} fold {split.name}"
    if split.dropped:
        yield f"{place} drops {count(split.dropped, 'training sample')} whose group is held out."
    for rows, consequence in (
        (split.test, "tests no {}, so scores cover only the classes that it has."),
        (split.train, "trains on no {}, so it cannot predict that."),
    ):
        sizes = np.bincount(study.labels[rows], minlength=len(study.classes)).tolist()
        if absent := [name for name, n in zip(study.classes, sizes, strict=True) if not n]:
            yield f"{place} {consequence.format(examples(absent, limit=5))}"
