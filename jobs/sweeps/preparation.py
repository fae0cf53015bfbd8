"""Everything that can be checked and decided before a worker starts. Nothing here writes."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from dask.utils import format_bytes

from ...engine.metrics import METRICS
from ...engine.planner import Plan, make_plan
from ...engine.sample_maps import PlannedMap, plan_sample_maps
from ...engine.study import Study
from ...engine.trials import Pipeline, Trial, reference_pipeline
from ...engine.user_class import find_modules_in
from ...storage.errors import InputError, unknown
from ...storage.run_folder import RunFolder
from ..studies.loading import LoadedStudy, Opened, load_study, open_files
from ..studies.matrices import Matrices
from .binding import Demand
from .pipelines import expand_pipelines
from .sweep_file import SweepFile, SweepSource, read_sweep
from .validations import TrialMaker, Validation, read_validations

MAX_PREDICTIONS = 5_000_000
IDLE_WORKER_BYTES = 300e6


@dataclass(frozen=True)
class Job:
    file: SweepFile
    folder: RunFolder
    studies: dict[str, LoadedStudy]
    matrices: Matrices
    pipelines: list[Pipeline]
    trials: list[Trial]
    demand: Demand
    notes: list[str]
    plan: Plan = field(default_factory=Plan)
    maps: list[PlannedMap] = field(default_factory=list)

    def require_memory(self, worker_bytes: float) -> None:
        if (needed := self.demand.bytes + IDLE_WORKER_BYTES) > worker_bytes:
            raise InputError(
                f"{self.demand.what} needs about {format_bytes(int(needed))} at once, and a worker "
                f"has {format_bytes(int(worker_bytes))}. Raise --memory-limit (with fewer "
                "--workers), or first cut the features with a step that works in blocks: "
                "variance_filter, or select by anova or variance."
            )


def prepare(source: SweepSource, out: Path, with_maps: bool = False) -> Job:
    file, folder = read_sweep(source), RunFolder(out)
    find_modules_in(file.folder)
    job = expand(file, folder, lambda name: open_files(name, file, folder))
    plan, firsts = make_plan(job.trials), {}
    for trial in job.trials if with_maps else ():
        firsts.setdefault(trial.evaluation.study, trial)
    maps = [plan_sample_maps(plan, s, reference_pipeline(t.pipelines)) for s, t in firsts.items()]
    return replace(job, plan=plan, maps=maps)


def expand(file: SweepFile, folder: RunFolder, opened: Callable[[str], Opened]) -> Job:
    """Give the sweep's trials, with nothing planned yet."""
    sweep, notes = file.sweep, []
    pipelines = expand_pipelines(file, notes)
    validations = read_validations(sweep)
    if sweep.tune_by is not None and sweep.tune_by not in METRICS:
        raise InputError(f"tune_by: {unknown('metric', sweep.tune_by, METRICS)}")
    _check_size(validations, pipelines, len(set(sweep.seeds)))
    roles = {role for pipeline in pipelines for step in pipeline.steps for role in step.reads}
    matrices = Matrices()
    loaded = {
        name: load_study(name, spec, opened(name), roles, matrices, notes)
        for name, spec in sweep.datasets.items()
    }
    studies: dict[str, Study] = {name: entry.study for name, entry in loaded.items()}
    maker = TrialMaker(sweep, pipelines, studies, matrices, notes)
    trials = [trial for validation in validations for trial in maker.trials(validation)]
    said = list(dict.fromkeys(notes))
    return Job(file, folder, loaded, matrices, pipelines, trials, maker.demand, said)


def _check_size(validations: list[Validation], pipelines: list[Pipeline], n_seeds: int) -> None:
    grids = [len(grid) for pipeline in pipelines for grid in pipeline.models.values()]
    size = 0
    for validation in validations:
        scheme = validation.scheme
        per_split = sum(1 if grid == 1 else grid * scheme.inner_folds for grid in grids)
        size += per_split * getattr(scheme, "folds", 1) * n_seeds * len(validation.combinations)
    if size > MAX_PREDICTIONS:
        raise InputError(
            f"The sweep asks for {size:,} sets of predictions, inner folds included; the limit is "
            f"{MAX_PREDICTIONS:,}. Use smaller grids or fewer seeds, or split the sweep."
        )
