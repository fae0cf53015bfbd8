"""Taxonomic lineages: keep or sum features at one rank."""

import re
from collections import Counter
from typing import Literal, get_args

from .errors import InputError, count, examples
from .readers import Table
from .readers.layout import plain

Rank = Literal["kingdom", "phylum", "class", "order", "family", "genus", "species", "strain"]
RANKS: tuple[Rank, ...] = get_args(Rank)
LETTERS = {"d": 0} | {letter: level for level, letter in enumerate("kpcofgst")}
LINEAGE_COLUMN = re.compile(r"taxonomy|taxon|(consensus)?lineage")
UNNAMED = re.compile(
    r"|uncultured.*|unclassified.*|unidentified.*|unassigned|unknown.*|.*unclassified|na|metagenome|gut.metagenome|ambiguous.taxa",
    re.I,
)


def holds_every_rank(names: list[str]) -> bool:
    """MetaPhlAn lists each clade beside its parent, so every read is counted once for each rank."""
    present = set(names)
    return any(re.match(r"[kd]__.*\|", n) and n.rpartition("|")[0] in present for n in names)


def one_rank(names: list[str], rank: Rank, notes: list[str]) -> list[str | None]:
    """Name the clades at `rank`, and give None for the others."""
    clades = [name.rpartition("|")[2] for name in names]
    level = RANKS.index(rank)
    at_rank = [clade[1:3] == "__" and LETTERS.get(clade[0]) == level for clade in clades]
    if not any(at_rank):
        raise InputError(f"the table has no clade at the rank {rank}. Choose another with --rank.")
    notes.append(
        f"Of {len(names):,} clades at all ranks, kept the {sum(at_rank):,} at {rank} rank."
    )
    times = Counter(clades)
    full = (c if times[c] == 1 else n for c, n in zip(clades, names, strict=True))
    return [name if kept else None for name, kept in zip(full, at_rank, strict=True)]


def find_lineages(names: list[str], about: Table) -> list[str]:
    """Look in a taxonomy column, in a column for each rank, and in the names themselves."""
    by_name = {plain(name): column for name, column in about.items()}
    for name, column in by_name.items():
        if LINEAGE_COLUMN.fullmatch(name) and any(re.search("[;|]", text) for text in column):
            return column
    by_name.setdefault("kingdom", by_name.get("domain", [""] * len(names)))
    if "phylum" in by_name or "genus" in by_name:
        columns = [by_name.get(rank, [""] * len(names)) for rank in RANKS]
        return [";".join(parts) for parts in zip(*columns, strict=True)]
    if not any(re.search("[;|]", name) for name in names):
        raise InputError(
            f"rank needs lineages, and the features ({examples(names)}) have none. Give a taxonomy "
            "table as --feature-map."
        )
    return names


def taxa_at(lineages: list[str], rank: Rank, notes: list[str]) -> list[str]:
    """Name each feature's taxon. One not classified that far is pooled under its last known one."""
    level = RANKS.index(rank)
    paths = [_parse(lineage)[: level + 1] for lineage in lineages]
    short = {}
    for path in dict.fromkeys(paths):
        known = [taxon for taxon in path if taxon]
        short[path] = path[-1] or " ".join(["unclassified", *known[-1:]])
        if rank == "species" and path[-1][:1].islower() and path[-2]:
            short[path] = f"{path[-2]} {path[-1]}"  # Greengenes gives the epithet alone
    times = Counter(short.values())
    # Namesakes in different lineages are different taxa.
    names = [short[p] if times[short[p]] == 1 else ";".join(t or "?" for t in p) for p in paths]
    notes.append(
        f"Summed {count(len(paths), 'feature')} into {len(set(names)):,} at {rank} rank; "
        f"{sum(not path[-1] for path in paths):,} are not classified that far."
    )
    return names


def _parse(lineage: str) -> tuple[str, ...]:
    taxa = [""] * len(RANKS)
    for position, part in enumerate(re.split(r"[;|]", lineage)[: len(RANKS)]):
        prefix, name = re.fullmatch(
            r"(?:([a-z]|D_\d+|)__)?(.*?)(?:\(\d+\))?", part.strip(), re.S
        ).groups()  # pyright: ignore
        name = name.strip('" ')
        if not UNNAMED.fullmatch(name):
            taxa[LETTERS.get(prefix, position)] = name
    return tuple(taxa)
