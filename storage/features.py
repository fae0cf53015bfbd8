"""Name, map and merge features. Nothing here learns from the samples, so it cannot leak."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from . import taxa
from .errors import InputError, count, examples
from .names import numbered, without_version
from .readers import Table, read_table
from .readers.layout import plain

SYMBOL = re.compile(r".*symbol.*|(external)?genename|gene|hugo")
NOT_A_GENE = re.compile(  # HTSeq's and STAR's tallies
    r"__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)"
)


def resolve_features(
    values: Any, about: Table, feature_map: Path | None, rank: taxa.Rank | None, notes: list[str]
) -> tuple[Any, list[str]]:
    """Give the Dask array `values` with its final features. The first of `about` names them."""
    # A blank symbol falls back on the next id that the file gives.
    names = [next(filter(None, row), "") for row in zip(*about.values(), strict=True)]
    mapping = _read_map(feature_map, names) if feature_map else {}
    targets: list[str | None]
    average = False
    if taxa.holds_every_rank(names):
        targets = taxa.one_rank(names, rank or "species", notes)
    elif rank:
        targets = [*taxa.taxa_at(taxa.find_lineages(names, about | mapping), rank, notes)]
    elif mapping:
        first = values.blocks[0].compute(scheduler="synchronous")
        average = not np.all(np.isnan(first) | ((first >= 0) & (first % 1 == 0)))
        targets = [*_symbols(names, mapping, average, notes)]
    else:
        targets = [*numbered(names)]
        if renamed := [new for old, new in zip(names, targets, strict=True) if old != new]:
            kept = count(len(renamed), "feature")
            notes.append(f"Kept {kept} with a repeated or blank name, as {examples(renamed)}.")
    if tallies := [name for name in names if NOT_A_GENE.fullmatch(name)]:
        notes.append(f"Left out the aligner's tallies {examples(tallies)}.")
        targets = [None if n in tallies else t for n, t in zip(names, targets, strict=True)]
    return _merged(values, targets, average)


def _read_map(path: Path, names: list[str]) -> Table:
    """Give the map's other columns, with a row for each feature."""
    table, keys = read_table(path), [without_version(name) for name in names]
    matches = {n: len(set(keys) & set(map(without_version, c)) - {""}) for n, c in table.items()}
    source = max(matches, key=matches.__getitem__)
    if not matches[source] or len(table) < 2:
        raise InputError(
            f"{path} maps none of the features. They are named {examples(names)}, and the map "
            f"starts with {examples(table[source])}. It needs a column of those ids and one of "
            "symbols."
        )
    rows: dict[str, list[int]] = {}
    for row, key in enumerate(table.pop(source)):
        rows.setdefault(without_version(key), []).append(row)
    return {
        name: ["///".join(column[row] for row in rows.get(key, ())) for key in keys]
        for name, column in table.items()
    }


def gene_symbols(names: list[str], feature_map: Path) -> list[str]:
    """Empty for a feature with no symbol, or with several."""
    return _mapped(_read_map(feature_map, names))[1]


def _mapped(mapping: Table) -> tuple[str, list[str]]:
    column = next((name for name in mapping if SYMBOL.fullmatch(plain(name))), next(iter(mapping)))
    genes = ({gene.strip() for gene in text.split("///")} - {""} for text in mapping[column])
    return column, [min(found) if len(found) == 1 else "" for found in genes]


def _symbols(names: list[str], mapping: Table, average: bool, notes: list[str]) -> list[str]:
    column, genes = _mapped(mapping)
    symbols = [gene or name for gene, name in zip(genes, numbered(names), strict=True)]
    mapped = [gene for gene in genes if gene]
    notes.append(
        f"Mapped {count(len(mapped), 'feature')} to {len(set(mapped)):,} names in {column!r}, "
        f"{'averaging' if average else 'summing the counts of'} those that share one; "
        f"{len(names) - len(mapped):,} with no name or several keep their ids."
    )
    return symbols


def _merged(values: Any, targets: list[str | None], average: bool) -> tuple[Any, list[str]]:
    names = [name for name in dict.fromkeys(targets) if name is not None]
    if len(names) == len(targets):
        return values, names
    position = {name: i for i, name in enumerate(names)}
    pairs = [(position[name], old) for old, name in enumerate(targets) if name is not None]
    ones = np.ones(len(pairs), values.dtype)
    members = csr_array((ones, tuple(np.array(pairs).T)), shape=(len(names), len(targets)))

    def merge(block: np.ndarray) -> np.ndarray:
        known = ~np.isnan(block.T)
        total, n = members @ np.where(known, block.T, 0), members @ known
        return np.where(n > 0, total / (np.maximum(n, 1) if average else 1), np.nan).T

    whole_rows = values.rechunk({1: -1})
    chunks = (whole_rows.chunks[0], (len(names),))
    return whole_rows.map_blocks(merge, chunks=chunks, meta=np.empty((0, 0), values.dtype)), names
