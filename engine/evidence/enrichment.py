"""Over-representation: does a list hold more of a gene set than chance would put there?"""

import pandas as pd
from scipy.stats import false_discovery_control, hypergeom


def over_representation(
    listed: set[str], gene_sets: dict[str, set[str]], n_measured: int
) -> pd.DataFrame:
    """The list and the sets hold only measured genes. Every set counts in Benjamini-Hochberg."""
    shared = [sorted(genes & listed) for genes in gene_sets.values()]
    table = pd.DataFrame({"gene_set": list(gene_sets), "overlap": list(map(len, shared))})
    table = table.assign(set_size=list(map(len, gene_sets.values())), list_size=len(listed))
    table["n_measured"] = n_measured
    table["fold_enrichment"] = table["overlap"] * n_measured / (table["set_size"] * len(listed))
    # SciPy sums the tail for each value apart, and most sets share their size and overlap.
    cases = table[["overlap", "set_size"]].drop_duplicates()
    cases["p"] = hypergeom.sf(cases["overlap"] - 1, n_measured, cases["set_size"], len(listed))
    table = table.merge(cases, how="left")
    table = table.assign(
        fdr=false_discovery_control(table["p"].clip(0, 1)), genes=pd.Series(shared)
    )
    return table[table["overlap"] > 0].sort_values(["p", "gene_set"], ignore_index=True)
