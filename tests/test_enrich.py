import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from studies import simulate, small_sweep

from omicsweep.engine.evidence.enrichment import over_representation
from omicsweep.jobs import enrich, run
from omicsweep.storage import InputError


def test_p_values_match_fishers_test_and_every_set_counts_in_the_fdr():
    rng = np.random.default_rng(0)
    sets = {f"set{i}": {f"g{g}" for g in rng.choice(300, rng.integers(5, 60))} for i in range(40)}
    listed = {f"g{g}" for g in range(12)} | set(sorted(sets["set0"])[:5])
    p = {}
    for name, genes in sets.items():
        counts = (
            [len(genes & listed), len(genes - listed)],
            [len(listed - genes), 300 - len(genes | listed)],
        )
        p[name] = stats.fisher_exact(counts, alternative="greater").pvalue
    expected = pd.DataFrame(
        {"p": p, "fdr": dict(zip(p, multipletests([*p.values()], method="fdr_bh")[1], strict=True))}
    )
    ours = over_representation(listed, sets, 300).set_index("gene_set")[["p", "fdr"]]
    assert 5 < len(ours) < 40
    np.testing.assert_allclose(ours, expected.loc[ours.index])


@pytest.fixture(scope="module")
def folder(client, tmp_path_factory):
    """Two probes for each of 100 genes. In tumours, genes 0 to 9 are up and 10 to 19 down."""
    folder = tmp_path_factory.mktemp("enrich")
    _, samples = simulate(classes=("normal", "tumour"))
    gene = np.arange(200) // 2
    shift = np.outer(samples["kind"] == "tumour", 2 * (gene < 10) - 2 * (gene // 10 == 1))
    probes = [f"{i}_at" for i in range(200)]
    matrix = pd.DataFrame(np.random.default_rng(0).normal(8 + shift), samples.index, probes)
    pd.DataFrame({"probe": probes, "symbol": [f"Gene{g}" for g in gene]}).to_csv(
        folder / "map.csv", index=False
    )
    lines = [
        ["=set" + str(s), "", *(f"GENE{g}" for g in range(10 * s, 10 * s + 10)), "UNMEASURED"]
        for s in range(9)
    ]
    (folder / "sets.gmt").write_text("\r\n".join("\t".join(line) for line in lines) + "\r\n\r\n")
    ablations = {"full": {}, "all": {"pipeline": []}}
    content = small_sweep(
        folder,
        (matrix, samples),
        pipeline=[{"select": {"method": "anova", "keep": 60}}],
        ablations=ablations,
    )
    run(content, folder / "run", client, quiet=True, report=False)
    return folder


@pytest.mark.parametrize("ablation", ["full", "all"])
def test_probes_count_once_for_each_gene_and_directions_stand_apart(folder, client, ablation):
    (folder / "mine.txt").write_text("symbol\ngene1, gene2\n\ngene77\n")
    options = {
        "feature_map": folder / "map.csv",
        "genes": folder / "mine.txt",
        "ablation": ablation,
    }
    about, tables = enrich(
        folder / "run", folder / "sets.gmt", client, top=20, quiet=True, **options
    )
    best = tables["enrichment"].groupby("list").first()
    assert list(best.loc[["up in tumour", "down in tumour"], "gene_set"]) == ["=set0", "=set1"]
    assert tuple(best.loc["top", ["overlap", "set_size", "list_size", "n_measured"]]) == (
        10,
        10,
        20,
        100,
    )
    assert "Of your 4 names, 3 were measured, and 2 are among ours" in about["said"][1]
    assert set(tables["gene_pathways"].query("gene == 'GENE12'")["gene_set"]) == {"=set1"}
    assert "'=set0" in (folder / "run/tables/enrichment.csv").read_text()
    assert (folder / "run/figures/enrichment.png").exists()


def test_ids_that_match_nothing_point_to_the_feature_map(folder, client):
    with pytest.raises(InputError, match=r"named like '0_AT'.*--feature-map"):
        enrich(folder / "run", folder / "sets.gmt", client, quiet=True)
    with pytest.raises(InputError, match="not a GMT file"):
        enrich(folder / "run", folder / "map.csv", client, quiet=True)


def test_a_later_analysis_redraws_its_own_figures_and_no_others(client, folder):
    def drawn_after(top):
        options = {"feature_map": folder / "map.csv", "ablation": "full", "quiet": True}
        enrich(folder / "run", folder / "sets.gmt", client, top=top, **options)
        return {path.stem: path.stat().st_mtime_ns for path in folder.glob("run/figures/*.svg")}

    first, second = drawn_after(20), drawn_after(10)
    assert len(first) > 5
    assert [name for name in first if first[name] != second[name]] == ["enrichment"]
