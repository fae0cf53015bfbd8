"""Match sample ids that differ in a regular way."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

SUFFIXES = re.compile(
    r"([._-]?(aligned\.sortedbycoord\.out)|[._-](sorted|sort|dedup|markdup|profile|counts?|kraken2?)"
    r"|\.(bam|sam|cram|cel|gz|txt|tsv|fastq|fq))+$"
)
TCGA = re.compile(r"tcga\.\w\w\.\w{4}")


class Match(NamedTuple):
    column: str
    rows: list[int]  # for each id, its row in the table, or -1
    how: str  # what was ignored

    @property
    def size(self) -> int:
        return sum(row >= 0 for row in self.rows)


def _any_case(name: str) -> str:
    return "".join(name.casefold().split())


def _as_r_names(name: str) -> str:
    """R turns punctuation into dots, and puts an X before a leading digit."""
    return re.sub(r"^x(?=[\d.])", "", re.sub(r"[\W_]", ".", name.strip().casefold()))


def _file_stem(name: str) -> str:
    return _as_r_names(SUFFIXES.sub("", re.split(r"[/\\]", name.casefold())[-1]))


def _folder(name: str) -> str:
    return _as_r_names(re.split(r"[/\\]", name)[-2:][0])


def _barcode(length: int) -> Callable[[str], str]:
    def shortened(name: str) -> str:
        name = _file_stem(name)
        return name[:length] if TCGA.match(name) else name

    return shortened


READINGS: dict[str, Callable[[str], str]] = {
    "": str,
    "case and spaces": _any_case,
    "punctuation and R's X prefix": _as_r_names,
    "folders and file suffixes": _file_stem,
    "all of a path but its last folder": _folder,
    "TCGA barcodes past the vial": _barcode(16),
    "TCGA barcodes past the sample type": _barcode(15),
    "TCGA barcodes past the patient": _barcode(12),
}


def best_match(
    ids: Sequence[str], table: Mapping[str, Sequence[str]], exactly: bool = False
) -> Match:
    """Find the column, and the strictest reading, that match the most ids one to one."""
    best = Match(next(iter(table)), [-1] * len(ids), "")
    for how, read in READINGS.items():
        keys = [read(name) for name in ids]
        # Once some column matches, only looser readings of that one can be believed.
        for name in [best.column] if best.size > len(ids) / 2 else table:
            # Barcodes are cut only to meet shorter ones: a tumour is not its patient's normal.
            if "TCGA" in how and not any(_is_whole(side, read) for side in (ids, table[name])):
                continue
            rows = _rows(keys, [read(value) if value else "" for value in table[name]], bool(how))
            if (match := Match(name, rows, how)).size > best.size:
                best = match
        if exactly or best.size == len(ids):
            break
    return best


def _is_whole(names: Iterable[str], read: Callable[[str], str]) -> bool:
    return all(read(name) == _file_stem(name) for name in names)


def _rows(keys: list[str], table_keys: list[str], one_to_one: bool) -> list[int]:
    position = {key: row for row, key in enumerate(table_keys) if key}
    if one_to_one:
        times = Counter([*keys, *table_keys])
        if any(times[key] > 2 for key in keys if key in position):
            position = {}
    return [position.get(key, -1) for key in keys]
