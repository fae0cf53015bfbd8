"""Times and events, as sample tables spell them."""

import re

import numpy as np

from ...storage.errors import InputError, examples
from .sample_table import SampleTable, as_number

EVENT_WORDS = dict.fromkeys(("1", "true", "yes", "dead", "deceased", "died", "event"), 1)
EVENT_WORDS |= dict.fromkeys(("0", "false", "no", "alive", "living", "censored"), 0)
SAYS_NOTHING = {"0", "1", "true", "false", "yes", "no"}  # unless the column's name does
REVERSED = re.compile(r"censor|alive|living", re.I)


def read_times(table: SampleTable, column: str) -> np.ndarray:
    text = table.column(column)
    times = np.array([as_number(value.replace(",", ".", 1)) for value in text])
    ambiguous = np.array([bool(re.search(r",\d{3}$", value)) for value in text])
    if (bad := (text != "") & (~(times >= 0) | np.isinf(times) | ambiguous)).any():
        raise InputError(
            f"{column} should hold times as plain numbers from 0 up, not {examples(text[bad])}."
        )
    return times


def read_events(table: SampleTable, column: str) -> np.ndarray:
    """Give 1 for an event, 0 for censored, and NaN where it is missing."""
    text = table.column(column)
    words = {
        v: [w.strip().removesuffix(".0") for w in v.lower().split(":")] for v in set(text) - {""}
    }
    # cBioPortal writes 1:DECEASED or 1:Recurred. A word that is known must agree with its number.
    meanings = {
        v: {EVENT_WORDS.get(w, EVENT_WORDS.get(own[0])) for w in own} for v, own in words.items()
    }
    remedy = "Recode it as 1 for an event and 0 for censored"
    if bad := sorted(value for value, found in meanings.items() if found not in ({0}, {1})):
        raise InputError(f"{column} holds {examples(bad)}, which could be either. {remedy}.")
    if REVERSED.search(column) and all(own[-1] in SAYS_NOTHING for own in words.values()):
        raise InputError(
            f"In a column named {column}, it is unclear whether 1 is the event or its absence. "
            f"{remedy}, under a name such as event."
        )
    return np.array([min(meanings[value], key=str) if value else np.nan for value in text], float)
