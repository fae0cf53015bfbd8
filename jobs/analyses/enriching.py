"""`enrich`: the pathways that a configuration's biomarkers fall in."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Unpack

import pandas as pd
from distributed import Client

from ...engine.evidence.enrichment import over_representation
from ...engine.planner import Plan
from ...storage.analyses import Analysis
from ...storage.errors import InputError, count, examples
from ...storage.features import gene_symbols
from ...storage.gene_sets import read_gene_list, read_gene_sets
from .biomarkers import biomarker_table, plan_own_effects
from .explaining import explanation
from .following_up import FollowUp, Options, following_up

PathLike = str | os.PathLike[str]
SET_SIZES = range(
    5, 501
)  # in measured genes: smaller sets cannot be significant, larger say little
OURS, YOURS = "top", "your list"


def enrich(
    run: PathLike,
    gene_sets: PathLike | Sequence[PathLike],
    client: Client | None = None,
    *,
    top: int = 200,
    genes: PathLike | None = None,
    feature_map: PathLike | None = None,
    **options: Unpack[Options],
) -> Analysis:
    """Test the `top` biomarkers, and the list in the file `genes`, against each GMT file."""
    files = [gene_sets] if isinstance(gene_sets, str | os.PathLike) else gene_sets
    libraries = {Path(file): read_gene_sets(Path(file)) for file in files}
    given = read_gene_list(Path(genes)) if genes else []
    if top < 1:
        raise InputError("top should be 1 or more.")
    with following_up(run, client, options) as follow:
        features = follow.trials[0].evaluation.study.features.tolist()
        symbols = gene_symbols(features, Path(feature_map)) if feature_map else features
        gene_of = {f: _gene(symbol) for f, symbol in zip(features, symbols, strict=True) if symbol}
        measured = set(gene_of.values())
        testable = {path: _testable(path, sets, measured) for path, sets in libraries.items()}
        yours = {gene_of.get(name, _gene(name)) for name in given}
        if genes and not yours & measured:
            raise InputError(
                f"None of the names in {genes} ({examples(given) or 'it is empty'}) was measured. "
                f"The measured genes are named like {examples(sorted(measured))}."
            )
        lists = _our_lists(follow, gene_of, top)
        said = [f"The top {count(len(lists[OURS]), 'gene')} were tested, of {len(measured):,}."]
        if genes:
            lists[YOURS] = yours & measured
            said.append(_overlap(yours, lists[OURS], measured))
        parts = [
            over_representation(listed, sets, len(measured)).assign(list=name, library=path.name)
            for name, listed in lists.items()
            for path, sets in testable.items()
        ]
        table = pd.concat(parts, ignore_index=True)
        table = table[["list", "library", *table.columns[:-2]]]
        by_gene = (
            table[table["list"].isin([OURS, YOURS])]
            .explode("genes")
            .rename(columns={"genes": "gene"})
        )
        by_gene = by_gene[["gene", "list", "library", "gene_set", "fdr"]].sort_values(
            ["gene", "fdr"]
        )
        table = table.assign(genes=table["genes"].map(" ".join))
        tables = {"enrichment": table, "gene_pathways": by_gene}
        return follow.run.add_analysis("enrich", follow.configuration, {"said": said}, tables)


def _gene(name: str) -> str:
    """`tp53`, `TP53 (2)` and `TP53|7157` are one gene; an Ensembl id loses its version."""
    return re.sub(r" \(\d+\)$|\|\d+$|(?<=\d{11})\.\d+$", "", name).upper()


def _testable(path: Path, sets: dict[str, list[str]], measured: set[str]) -> dict[str, set[str]]:
    known = {name: measured.intersection(map(str.upper, genes)) for name, genes in sets.items()}
    if testable := {name: genes for name, genes in known.items() if len(genes) in SET_SIZES}:
        return testable
    raise InputError(
        f"No gene set in {path} holds {SET_SIZES[0]} to {SET_SIZES[-1]} of the features. They are "
        f"named like {examples(sorted(measured))}, and the sets' genes like "
        f"{examples(next(iter(sets.values())))}. To turn probe, Ensembl or Entrez ids into "
        "symbols, add --feature-map."
    )


def _our_lists(follow: FollowUp, gene_of: dict[str, str], top: int) -> dict[str, set[str]]:
    """A gene takes the place and the direction of its best feature."""
    if any(step.name == "select" for step in follow.trials[0].pipelines[0].steps):
        effects = plan_own_effects(plan := Plan(), follow)
        follow.finish(plan, "Comparing the classes")
        biomarkers = biomarker_table(follow, effects)
    else:
        biomarkers = explanation(follow)[1]["biomarkers"]
    genes = biomarkers.assign(gene=biomarkers["feature"].map(gene_of)).dropna(subset="gene")
    genes = genes.drop_duplicates("gene").head(top)
    if genes.empty:
        raise InputError(
            f"The features of {follow.configuration.name}, such as "
            f"{examples(biomarkers['feature'])}, are not genes. Choose another with --ablation."
        )
    lists = {OURS: set(genes["gene"])}
    for (name, way), own in genes[genes["direction"] != ""].groupby(["class", "direction"]):
        lists[f"{way} in {name}"] = set(own["gene"])
    return lists


def _overlap(yours: set[str], ours: set[str], measured: set[str]) -> str:
    known = yours & measured
    test = over_representation(known, {OURS: ours}, len(measured))
    shared: Iterable[str] = sorted(known & ours)
    return (
        f"Of your {count(len(yours), 'name')}, {len(known):,} were measured, and "
        f"{len(known & ours):,} are among ours (p = {test['p'].min() if len(test) else 1:.2g})"
        f"{': ' * bool(shared)}{examples(shared, 30)}."
    )
