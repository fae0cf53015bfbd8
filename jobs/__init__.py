"""What a user asks for and gets back: sweeps, the command line, tables and the report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .analyses.auditing import audit as audit
    from .analyses.enriching import enrich as enrich
    from .analyses.explaining import explain as explain
    from .analyses.fitting import fit as fit
    from .analyses.predicting import predict as predict
    from .analyses.saved_model import load_model as load_model
    from .analyses.surviving import survival as survival
    from .results.runs import Run as Run
    from .results.runs import open_run as open_run
    from .running.detached import cancel as cancel
    from .running.detached import status as status
    from .running.runner import run as run

_MODULES = {
    "Run": ".results.runs",
    "audit": ".analyses.auditing",
    "cancel": ".running.detached",
    "status": ".running.detached",
    "enrich": ".analyses.enriching",
    "explain": ".analyses.explaining",
    "fit": ".analyses.fitting",
    "load_model": ".analyses.saved_model",
    "open_run": ".results.runs",
    "predict": ".analyses.predicting",
    "run": ".running.runner",
    "survival": ".analyses.surviving",
}


def __getattr__(name: str) -> Any:
    # The libraries take seconds to import, which `--help` need not pay.
    if name in _MODULES:
        return getattr(import_module(_MODULES[name], __name__), name)
    raise AttributeError(name)


def __dir__() -> list[str]:
    return list(_MODULES)
