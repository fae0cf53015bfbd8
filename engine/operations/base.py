"""The contract of an operation."""

import re
from collections.abc import Sequence
from typing import Any, ClassVar

from ..parts import Part
from ..sources import Source


class Operation:
    own_task: ClassVar[bool] = False
    is_returned: ClassVar[bool] = False

    @property
    def part(self) -> Part | None:
        """The step or model that it fits, if any."""
        return None

    @property
    def stage(self) -> str:
        return (
            self.part.stage
            if self.part
            else re.sub(r"\B(?=[A-Z])", "_", type(self).__name__).lower()
        )

    @property
    def cheap(self) -> bool:
        """Whether it shares the task that made its input."""
        return not self.own_task and (not self.part or self.part.cheap)

    @property
    def cost(self) -> float:
        return self.part.cost if self.part else self.own_task

    @property
    def sources(self) -> Sequence[Source]:
        """The stores that it reads."""
        stored = getattr(self, "stored", None)
        return stored.sources if stored else ()

    @property
    def saved(self) -> bool:
        return True

    @property
    def path(self) -> str | None:
        """Operations with the same inputs and the same path run as one call of `run_path`."""
        return None

    def run(self, *inputs: Any) -> Any:
        raise NotImplementedError

    @classmethod
    def run_path(cls, path: Sequence[Any], *inputs: Any) -> list[Any]:
        return [operation.run(*inputs) for operation in path]


class Unsaved(Operation):
    """Its result is large or quick to get, so it is computed again when needed."""

    @property
    def saved(self) -> bool:
        return False
