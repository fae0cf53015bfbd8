"""The shape of a sweep file. docs/sweep-file.md says what each key means."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)

from ...engine.parts import Positive, listed
from ...engine.scale import Scale
from ...storage.errors import InputError, unknown
from ...storage.locations import Location, located
from ...storage.taxa import Rank


def _as_text(value: Any) -> Any:
    """YAML reads 1, true and 2020-01-31 as other types; in a sample table they are text."""
    return value if value is None or isinstance(value, list | dict) else str(value)


def _location(value: Any) -> Location:
    if not isinstance(value, str | PathLike):
        raise ValueError(f"should be a path, not {value!r}.")
    return located(value)


def _by_name(value: Any) -> Any:
    """Take `[svm, knn]` and `svm:` for `{svm: {}, knn: {}}`."""
    if isinstance(value, str | list) and all(isinstance(name, str) for name in listed(value)):
        return {name: {} for name in listed(value)}
    if isinstance(value, dict):
        return {name: {} if entry is None else entry for name, entry in value.items()}
    return value


Text = Annotated[str, BeforeValidator(_as_text)]
OneOrMore = BeforeValidator(listed)
Texts = Annotated[list[Text], OneOrMore]
Parameters = dict[str, Any]
StepEntry = str | Parameters


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _name_the_nearest_key(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown("key", key, cls.model_fields))
        return given


class Horizon(Section):
    time: Text
    event: Text
    horizon: Positive


class GroupPattern(Section):
    column: Text
    pattern: str


def _column_or(section: type[Section]) -> BeforeValidator:
    """Choose the branch here: a union would report a mistake once for each."""
    return BeforeValidator(
        lambda value: section.model_validate(value) if isinstance(value, dict) else _as_text(value)
    )


class DatasetSpec(Section):
    matrix: Annotated[Location, PlainValidator(_location)]
    samples: Annotated[list[Path], OneOrMore] = []
    samples_in: Literal["rows", "columns"] | None = None
    id_column: Text | None = None
    feature_map: Path | None = None
    rank: Rank | None = None
    label: Annotated[str | Horizon, _column_or(Horizon)]
    group: Annotated[str | GroupPattern | None, _column_or(GroupPattern)] = None
    batch: Text | None = None
    cohort: Text | None = None
    where: dict[Text, Texts] = {}
    label_map: dict[Text, Text | None] = {}
    positive: Text | None = None
    covariates: Texts = []
    confounders: Texts = []
    scale: Scale | None = None


class Ablation(Section):
    pipeline: list[StepEntry] | None = None
    drop: Texts = []
    set: Parameters = {}
    each: dict[str, Annotated[list[Any], OneOrMore, Field(min_length=1)]] = {}
    models: Annotated[Texts, Field(min_length=1)] | None = None


class Sweep(Section):
    preset: str | None = None
    datasets: Annotated[dict[Text, DatasetSpec], Field(min_length=1)]
    pipeline: list[StepEntry] = []
    models: Annotated[dict[Text, Parameters], BeforeValidator(_by_name), Field(min_length=1)]
    ablations: Annotated[dict[Text, Ablation], BeforeValidator(_by_name)] = {}
    zero_schemes: Texts = []
    validation: Annotated[list[str | Parameters], OneOrMore, Field(min_length=1)] = ["kfold"]
    seeds: Annotated[list[int], OneOrMore, Field(min_length=1)] = [0]
    tune_by: str | None = None


def check_sweep(content: Mapping[str, Any]) -> Sweep:
    try:
        return Sweep.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"] if part not in ("str", "[key]"))
        if first["type"] == "missing":
            raise InputError(f"The sweep needs the key {place}.") from None
        problem = first["msg"].removeprefix("Value error, ")
        if first["type"] != "value_error":
            rule = "Input should be a mapping of keys" if first["type"] == "model_type" else problem
            problem = f"{rule}, not {str(first['input'])[:80]}."
        raise InputError(f"{place or 'The sweep'}: {problem}") from None
