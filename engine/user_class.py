"""A user's own estimator, named in a sweep by `class:`."""

import inspect
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Self

from ..storage.errors import InputError, unknown
from .facts import Facts
from .keys import digest
from .parts import Part


@dataclass(eq=False)
class UserClass(Part):
    required_method: ClassVar[str]
    copies = 3

    class_path: str
    arguments: dict[str, Any]
    source_version: str

    @classmethod
    def build(cls, parameters: Mapping[str, Any], also_valid: tuple[str, ...] = ()) -> Self:
        arguments = dict(parameters)
        path = str(arguments.pop("class"))
        found = _import_class(path)
        if not (hasattr(found, "fit") and hasattr(found, cls.required_method)):
            raise InputError(f"{path} cannot go here: it needs fit and {cls.required_method}.")
        accepted = inspect.signature(found).parameters
        if not any(p.kind is p.VAR_KEYWORD for p in accepted.values()):
            for name in arguments.keys() - accepted.keys():
                raise InputError(unknown(f"{path} parameter", name, accepted))
        return cls(path, arguments, _source_version(found))

    @property
    def stage(self) -> str:
        return self.class_path.rpartition(".")[2]

    def settings(self) -> dict[str, Any]:
        return self.arguments

    def check(self, facts: Facts) -> Facts:
        return facts.transformed(missing="", complete=False, scales=facts.scales)

    def estimator(self, seed: int) -> Any:
        found = _import_class(self.class_path)
        if _source_version(found) != self.source_version:
            raise RuntimeError(f"this worker has other code for {self.class_path}. Update it.")
        estimator = found(**deepcopy(self.arguments))
        if getattr(estimator, "random_state", 0) is None:
            estimator.random_state = seed
        return estimator


def find_modules_in(folder: Path) -> None:
    """Last on the path, so that a module there can never hide an installed one."""
    if (beside := str(folder.resolve())) not in sys.path:
        sys.path.append(beside)


_trusted: ContextVar[Collection[str] | None] = ContextVar("trusted", default=None)


@contextmanager
def trusting_only(modules: Collection[str]) -> Iterator[None]:
    """For classes named by a saved file, which anyone may have written."""
    token = _trusted.set(["sklearn", *modules])
    try:
        yield
    finally:
        _trusted.reset(token)


def require_trust(path: str) -> None:
    module, trusted = path.rpartition(".")[0], _trusted.get()
    if trusted is not None and not any(f"{module}.".startswith(f"{name}.") for name in trusted):
        raise InputError(
            f"this needs the class {path}, and importing it would run its code. If you trust "
            f"that code, add --trust {module}."
        )


def _import_class(path: str) -> type:
    require_trust(path)
    module, _, name = path.rpartition(".")
    if module in ("", "__main__"):
        raise InputError(
            f"class {path!r} must be in a module that workers can import, as in "
            "sklearn.naive_bayes.GaussianNB."
        )
    try:
        members = import_module(module)
    except Exception as error:
        raise InputError(
            f"class {path!r} cannot be imported ({type(error).__name__}: {error}). Install its "
            "package, or put its module beside the sweep file."
        ) from error
    found = getattr(members, name, None)
    if not isinstance(found, type):
        classes = [name for name, _ in inspect.getmembers(members, inspect.isclass)]
        raise InputError(unknown(f"class in {module}:", name, classes))
    return found


@cache
def _source_version(found: type) -> str:
    """Hash the modules that define the class and its bases, and their packages' versions."""
    parts = []
    for name in dict.fromkeys(base.__module__ for base in found.__mro__):
        file = getattr(sys.modules[name], "__file__", None)
        package = sys.modules[name.partition(".")[0]]
        parts += [file and Path(file).read_bytes(), getattr(package, "__version__", "")]
    return digest(*parts)
