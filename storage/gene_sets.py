"""Gene sets in GMT files, and plain lists of genes."""

import re
from pathlib import Path

from .errors import InputError
from .names import numbered
from .readers.text import read_lines

MAX_MEMBERS = 20_000_000  # in all sets; MSigDB whole has a fifth of that


def read_gene_sets(path: Path) -> dict[str, list[str]]:
    """A line is a name, a description and the genes, with tabs between them."""
    names, members, total = [], [], 0
    for _, line in read_lines(path):
        name, *fields = (field.strip().strip('"') for field in line.split("\t"))
        # Enrichr writes a weight after each gene.
        if genes := [gene.partition(",")[0] for gene in fields[1:] if gene]:
            names.append(name)
            members.append(genes)
        if (total := total + len(genes)) > MAX_MEMBERS:
            raise InputError(f"{path} lists over {MAX_MEMBERS:,} genes, which is the limit.")
    if not names:
        raise InputError(
            f"{path} is not a GMT file. Each line needs a name, a description and then genes, "
            "with tabs between them."
        )
    return dict(zip(numbered(names), members, strict=True))


def read_gene_list(path: Path) -> list[str]:
    """Names apart by lines, spaces, commas or semicolons."""
    return [name for _, line in read_lines(path) for name in re.findall(r"[^\s,;\"]+", line)]
