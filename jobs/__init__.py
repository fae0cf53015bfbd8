"""What a user asks for and gets back: sweeps, the command line, tables and the report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .auditing import audit as audit
    from .detached import cancel as cancel
    from .detached import status as status
    from .enriching import enrich as enrich
    from .explaining import explain as explain
    from .fitting import fit as fit
    from .predicting import predict as predict
    from .runner import run as run
    from .runs import Run as Run
    from .runs import open_run as open_run
    from .saved_model import load_model as load_model
    from .surviving import survival as survival

_MODULES = {
    "Run": ".runs",
    "audit": ".auditing",
    "cancel": ".detached",
    "status": ".detached",
    "enrich": ".enriching",
    "explain": ".explaining",
    "fit": ".fitting",
    "load_model": ".saved_model",
    "open_run": ".runs",
    "predict": ".predicting",
    "run": ".runner",
    "survival": ".surviving",
}


def __getattr__(name: str) -> Any:
    # The libraries take seconds to import, which `--help` need not pay.
    if name in _MODULES:
        return getattr(import_module(_MODULES[name], __name__), name)
    raise AttributeError(name)


def __dir__() -> list[str]:
    return list(_MODULES)
