"""The error that users can put right, and the wording that its messages share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the thing, the rule it breaks and the remedy."""


class Unfinished(RuntimeError):
    """Work failed or stopped. What was done is saved."""


@contextmanager
def within(place: str) -> Iterator[None]:
    """Put `place` before the message of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error.__cause__


def require_known_version(path: object, version: object, newest: int) -> None:
    if version != newest:
        raise InputError(
            f"{path} has format version {version}, and this omicsweep reads up to {newest}. "
            "Upgrade omicsweep."
        )


def examples(items: Iterable[object], limit: int = 3) -> str:
    names = [repr(str(item)[:80]) for item in items]
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def unknown(what: str, name: object, valid: Iterable[str]) -> str:
    """Say that `name` is not one of `valid`, and which of them is nearest."""
    by_lower_case = {choice.lower(): choice for choice in valid}
    nearest = get_close_matches(str(name).lower(), by_lower_case, n=1, cutoff=0.5)
    guess = f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
    choices = examples(by_lower_case.values(), limit=20) or "none"
    return f"unknown {what} {str(name)!r}.{guess} Valid: {choices}."


def count(number: int, noun: str) -> str:
    plural = "es" if noun.endswith(("s", "ch")) else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"
