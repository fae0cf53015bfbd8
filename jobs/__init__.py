"""What a user asks for and gets back: sweeps, the command line and tables."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .auditing import audit
    from .runner import run
    from .runs import Run, open_run

__all__ = ["Run", "audit", "open_run", "run"]
_MODULES = {"Run": ".runs", "audit": ".auditing", "open_run": ".runs", "run": ".runner"}


def __getattr__(name: str) -> Any:
    # The libraries take seconds to import, which `--help` need not pay.
    if name in _MODULES:
        return getattr(import_module(_MODULES[name], __name__), name)
    raise AttributeError(name)
