"""Expand a sweep's steps, models, ablations and zero schemes into the pipelines to evaluate."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, fields
from itertools import product
from math import prod
from typing import Any

from ...engine.models import MODELS, Model
from ...engine.models.user_model import UserModel
from ...engine.steps import SELECT_METHODS, STEPS, Select, Step, Zeros
from ...engine.steps.user_step import UserStep
from ...engine.trials import Pipeline
from ...storage.errors import InputError, unknown, within
from .schema import Ablation, Parameters, StepEntry
from .sweep_file import SweepFile

MAX_COMBINATIONS = 10_000  # of one model's grid, or of one ablation's `each`


class _Absent(InputError):
    """An ablation names a step or model that the sweep does not have."""

    name = ""


@dataclass
class _Draft:
    """A pipeline as plain settings, which an ablation edits."""

    steps: list[tuple[str, Parameters]]
    models: dict[str, Parameters]


def expand_pipelines(file: SweepFile, notes: list[str]) -> list[Pipeline]:
    sweep = file.sweep
    with within("pipeline"):
        base = _Draft([_named(entry) for entry in sweep.pipeline], sweep.models)
        for step in base.steps:
            _build_step(*step)
    for label, parameters in base.models.items():
        with within(f"models.{label}"):
            _candidates(label, parameters)
    with within("zero_schemes"):
        schemes = [Zeros.build({"scheme": s}).scheme for s in dict.fromkeys(sweep.zero_schemes)]
    if schemes and "zero_schemes" not in file.from_preset and _sets_scheme(base):
        raise InputError("Both zero_schemes and the zeros step name a scheme. Keep one of them.")
    pipelines: dict[tuple[str, str], Pipeline] = {}
    for name, ablation in (sweep.ablations or {"full": Ablation()}).items():
        with within(f"ablations.{name}"):
            try:
                drafts = list(_variants(name, ablation, base))
            except _Absent as error:
                if "ablations" not in file.from_preset:
                    raise
                notes.append(f"The preset's ablation {name} is left out: there is no {error.name}.")
                continue
            for variant, draft in drafts:
                for pipeline in _with_schemes(variant, draft, schemes):
                    if (
                        pipelines.setdefault((variant, pipeline.zero_scheme), pipeline)
                        is not pipeline
                    ):
                        raise InputError(f"two ablations are named {variant!r}.")
    return list(pipelines.values())


def _named(entry: StepEntry) -> tuple[str, Parameters]:
    """A step is `name`, `name: {parameters}`, `name: {class: ...}` or `{class: ...}`."""
    if isinstance(entry, str):
        return entry, {}
    if isinstance(entry.get("class"), str):
        return entry["class"].rpartition(".")[2], entry
    if len(entry) == 1:
        ((name, parameters),) = entry.items()
        if parameters is None or isinstance(parameters, dict):
            return name, parameters or {}
    raise InputError(f"{entry} is not a step. Write `- name` or `- name: {{parameter: value}}`.")


def _variants(name: str, ablation: Ablation, base: _Draft) -> Iterator[tuple[str, _Draft]]:
    for values in _combinations(ablation.each):
        draft = deepcopy(base)
        if ablation.pipeline is not None:
            draft.steps = [_named(entry) for entry in deepcopy(ablation.pipeline)]
        for step in ablation.drop:
            _require("step", step, [name for name, _ in draft.steps])
        draft.steps = [step for step in draft.steps if step[0] not in ablation.drop]
        settings = ablation.set | values
        # The method goes first, because changing it clears the old one's parameters.
        for target in sorted(settings, key=lambda target: not target.endswith(".method")):
            _set(draft, target, settings[target])
        if ablation.models is not None:
            for label in ablation.models:
                _require("model", label, list(draft.models))
            draft.models = {label: draft.models[label] for label in ablation.models}
        yield "_".join([name, *(str(value) for value in values.values())]), draft


def _require(what: str, name: str, present: list[str]) -> None:
    if name not in present:
        error = _Absent(unknown(what, name, present))
        error.name = name
        raise error


def _set(draft: _Draft, target: str, value: Any) -> None:
    owner, _, parameter = target.rpartition(".")
    if not owner:
        raise InputError(f"{target!r} should be a step or model, a dot and a parameter.")
    owners = [*draft.steps, *draft.models.items()]
    _require("step or model", owner, [name for name, _ in owners])
    for parameters in (parameters for name, parameters in owners if name == owner):
        if target == "select.method" and value != parameters.get("method", "rfe_forest"):
            for own in parameters.keys() - {field.name for field in fields(Select)}:
                del parameters[own]
        parameters[parameter] = value


def _sets_scheme(draft: _Draft) -> bool:
    return any(name == "zeros" and "scheme" in parameters for name, parameters in draft.steps)


def _with_schemes(ablation: str, draft: _Draft, schemes: list[str]) -> Iterator[Pipeline]:
    models = {label: _candidates(label, parameters) for label, parameters in draft.models.items()}
    varies = any(name == "zeros" for name, _ in draft.steps) and not _sets_scheme(draft)
    for setting in [{"scheme": scheme} for scheme in schemes if varies] or [{}]:
        steps = [_build_step(n, p | setting if n == "zeros" else p) for n, p in draft.steps]
        scheme = next((step.scheme for step in steps if isinstance(step, Zeros)), "none")
        yield Pipeline(ablation, scheme, steps, models)


def _build_step(name: str, parameters: Parameters) -> Step:
    if "class" not in parameters and name != "select" and name not in STEPS:
        raise InputError(unknown("step", name, [*STEPS, "select"]))
    with within(name):
        if "class" in parameters:
            return UserStep.build(parameters)
        if name != "select":
            return STEPS[name].build(parameters)
        parameters = dict(parameters)
        method = str(parameters.pop("method", "rfe_forest"))
        if method not in SELECT_METHODS:
            raise InputError(unknown("method", method, SELECT_METHODS))
        return SELECT_METHODS[method].build(parameters, also_valid=("method",))


def _candidates(label: str, parameters: Parameters) -> list[Model]:
    parameters = dict(parameters)
    if "class" in parameters:
        model: type[Model] = UserModel
    elif (kind := str(parameters.pop("type", label))) in MODELS:
        model = MODELS[kind]
    else:
        raise InputError(unknown("model", kind, MODELS) + " For a label of your own, add type:.")
    grid = {
        name: _tuned(v, name in model.list_parameters) for name, v in sorted(parameters.items())
    }
    for name in (name for name, values in grid.items() if not values):
        raise InputError(f"{name} is an empty list. Give it at least one value.")
    built = (model.build(values, also_valid=("type", "class")) for values in _combinations(grid))
    return list({candidate.signature(): candidate for candidate in built}.values())


def _tuned(value: Any, is_list: bool) -> list[Any]:
    """A list is the values to tune. Where each value is itself a list, only a list of lists is."""
    is_grid = isinstance(value, list) and (not is_list or all(isinstance(v, list) for v in value))
    return value if is_grid else [value]


def _combinations(grid: dict[str, list[Any]]) -> Iterator[Parameters]:
    if (size := prod(len(values) for values in grid.values())) > MAX_COMBINATIONS:
        raise InputError(f"{size:,} combinations of values; the limit is {MAX_COMBINATIONS:,}.")
    return (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
