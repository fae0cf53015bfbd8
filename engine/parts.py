"""What steps and models have in common: checked parameters, an identity and a path."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from ..storage.errors import InputError, unknown
from .facts import Facts

State = dict[str, Any]  # what a part has learned: named arrays and plain values

Count = Annotated[int, Field(ge=1, strict=True)]
Share = Annotated[float, Field(gt=0, le=1)]
Proportion = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]


def listed(value: Any) -> Any:
    """Take one value for a list of one."""
    return list(value) if isinstance(value, list | tuple | range) else [value]


Names = Annotated[tuple[str, ...], BeforeValidator(lambda names: [str(n) for n in listed(names)])]


def portion(amount: int | float, total: int) -> int:
    """Read a whole number as a count and a float as a share of `total`; at least 1, at most all."""
    wanted = amount if isinstance(amount, int) else int(amount * total + 1e-9)
    return min(max(wanted, 1), total)


@dataclass(eq=False)
class Part:
    """A dataclass whose fields are the parameters that a sweep file may set."""

    name: ClassVar[str]
    # Parts that differ only in these parameters are computed together, as one path.
    path_parameters: ClassVar[tuple[str, ...]] = ()
    # A cheap part shares the task that made its input.
    cheap: ClassVar[bool] = False
    # Its time, very roughly, beside other parts. Long tasks start first and name their task.
    cost: ClassVar[float] = 1
    accepts_missing: ClassVar[bool] = False
    # Parameters whose single value is a list.
    list_parameters: ClassVar[tuple[str, ...]] = ()
    # How many float64 copies of its input it holds at once, roughly. With 0 it works in blocks.
    copies: ClassVar[float] = 0

    @classmethod
    def build(cls, parameters: Mapping[str, Any], also_valid: tuple[str, ...] = ()) -> Self:
        """`also_valid` names keys that the caller has taken out, for a misspelling's sake."""
        valid = [*(field.name for field in fields(cls)), *also_valid]
        for parameter in parameters:
            if parameter not in valid:
                raise InputError(unknown("key", parameter, valid))
        try:
            return _validator(cls).validate_python(parameters)
        except ValidationError as error:
            if not error.errors()[0]["loc"]:  # the part's own check
                raise InputError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
            parameter = error.errors()[0]["loc"][0]
            if parameter not in parameters:
                raise InputError(f"{cls.name} needs the key {parameter}.") from None
            rules = [e["msg"] for e in error.errors() if e["loc"][0] == parameter]
            rule = ", or ".join(dict.fromkeys(r.removeprefix("Input should be ") for r in rules))
            raise InputError(
                f"{parameter} is {parameters.get(str(parameter))!r}, but should be {rule}."
            ) from None

    @property
    def stage(self) -> str:
        """What the dashboard and error messages call this part."""
        return self.name

    def parameters(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def settings(self) -> dict[str, Any]:
        """The parameters as a sweep file spells them."""
        return self.parameters()

    @cached_property
    def identity(self) -> str:
        return self.signature()

    @cached_property
    def path_signature(self) -> str:
        return self.signature(without=self.path_parameters)

    def signature(self, without: tuple[str, ...] = ()) -> str:
        kept = {name: value for name, value in self.parameters().items() if name not in without}
        return json.dumps([type(self).__name__, kept], sort_keys=True, default=repr)

    def bytes_held(self, facts: Facts) -> float:
        return self.copies * facts.n_samples * facts.n_features * 8

    def check(self, facts: Facts) -> Facts:
        """Refuse input that cannot work, and say what is known of the output."""
        if facts.missing and not self.accepts_missing:
            raise InputError(
                f"{self.stage} cannot take missing values, and the matrix has {facts.missing}. "
                "Add the step impute before it, or remove those samples or features."
            )
        return facts


@cache
def _validator(part: type[Part]) -> TypeAdapter[Any]:
    return TypeAdapter(part)
