"""Which of a run's configurations a later command works on."""

from typing import TypedDict

from ...storage.errors import InputError, examples, unknown
from .runs import Run
from .saved_cells import Configuration
from .scopes import Scope


class Choice(TypedDict, total=False):
    dataset: str | None
    validation: str | None
    ablation: str | None
    zero_scheme: str | None
    model: str | None


def choose(run: Run, choice: Choice) -> tuple[Scope, Configuration]:
    """Give the best finished configuration that fits `choice`."""
    candidates = [configuration for scope in run.scopes for configuration in scope.cells]
    for key in Configuration._fields:
        if (wanted := choice.get(key)) is not None:
            present = list(dict.fromkeys(getattr(c, key) for c in candidates))
            if wanted not in present:
                raise InputError(unknown(key.replace("_", " "), wanted, present))
            candidates = [c for c in candidates if getattr(c, key) == wanted]
    if len(datasets := list(dict.fromkeys(c.dataset for c in candidates))) > 1:
        raise InputError(f"The run has several datasets: {examples(datasets, 20)}. Add --dataset.")
    scopes = [scope for scope in run.scopes if scope.cells.keys() & set(candidates)]
    scope = min(scopes, key=lambda scope: scope.external)
    if not (finished := [c for c in scope.ranking if c in set(candidates)]):
        raise InputError(f"No such configuration has finished in {run.path}. Run the sweep again.")
    if scope.external and len(finished) > 1:
        if scope.winner and scope.winner in finished:
            return scope, scope.winner
        raise InputError(
            "Picking on external scores would leave nothing to test the pick. Name one "
            f"configuration with --model, --ablation or --zero-scheme: "
            f"{examples(c.name for c in scope.cells if c in finished)}."
        )
    return scope, finished[0]
