"""The expression presets' scores on public data, and the checks against false results.

Usage: python benchmarks/expression_study.py OUT [NAME]...
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measure import SHARED, real

from omicsweep.jobs import run

DATA = SHARED / "data"
RELAPSE = {"time": "dmfs_days", "event": "dmfs_event", "horizon": 1826}


def single(preset, entry, **keys):
    return {"preset": preset, "datasets": {"data": entry}} | keys


def external(train, test, **keys):
    validation = {"scheme": "external", "train": "train", "test": "test"}
    datasets = {"train": train, "test": test}
    sweep = {"preset": "xgb-bif", "datasets": datasets, "validation": validation}
    return sweep | {"ablations": {"full": {}, "no_selection": {"drop": "select"}}} | keys


def with_columns(out, name, **columns):
    """Write a copy of a sample table with columns made from it."""
    table = pd.read_csv(DATA / name / "samples.tsv", sep="\t", index_col=0).assign(**columns)
    table.to_csv(path := out / f"{name}-{'-'.join(columns)}.csv")
    return path


def sweeps(out):
    rng = np.random.default_rng(0)
    coadread = real("tcga_coadread", "cms", batch="has_missing_genes")
    brca, pairs = real("tcga_brca", "pam50"), "tcga_brca_tumor_normal"
    coins = {}
    for draw in range(24):
        coin = rng.permutation(174) % 2
        columns = {f"coin{draw}": coin, "plate": coin ^ (rng.random(174) < 0.05)}
        table = with_columns(out, "tcga_gbm_counts", **columns)
        coins[draw] = real("tcga_gbm_counts", f"coin{draw}", samples=table, batch="plate")
    sides = with_columns(out, pairs, held=lambda t: pd.factorize(t["patient"])[0] % 3 == 0)
    shuffled = with_columns(
        out,
        "tcga_coadread",
        shuffled=lambda t: t["cms"].mask(
            t["cms"].notna(), pd.Series(rng.permutation(t["cms"].dropna()), t["cms"].dropna().index)
        ),
    )
    anova = [
        "drop_missing",
        "log",
        "impute",
        {"select": {"method": "anova", "keep": 500}},
        "standardize",
    ]
    return {
        "metabric": external(real("tcga_brca_metabric_genes", "pam50"), real("metabric", "pam50")),
        "vdx_er": external(real("vdx_subset", "er"), real("gse7390_76probes", "er")),
        "vdx_relapse": external(real("vdx_subset", RELAPSE), real("gse7390_76probes", RELAPSE)),
        "normals_only": external(
            real(pairs, "tissue", samples=sides, where={"held": False}),
            real(pairs, "tissue", samples=sides, where={"held": True, "tissue": "normal"}),
        ),
        "confounded": {
            "datasets": coins,
            "pipeline": ["log", "variance_filter", "combat"],
            "ablations": {"full": {}, "quantile": {"pipeline": ["log", "quantile", "combat"]}},
            "models": ["random_forest"],
            "tune_by": "accuracy",
        },
        "bladder": single(
            "xgb-bif", real("bladderbatch", "cancer", batch="batch"), ablations="full"
        ),
        "anova": single("xgb-bif", brca, pipeline=anova, ablations="full")
        | {"datasets": {"brca": brca, "coadread": real("tcga_coadread", "cms")}},
        "xgb_tumor_normal": single("xgb-bif", real(pairs, "tissue")),
        "xgb_brca": single("xgb-bif", brca),
        "xgb_gbm": single("xgb-bif", real("tcga_gbm_counts", "subtype")),
        "xgb_coadread": single("xgb-bif", coadread),
        "micro_shuffled": single(
            "micro-ai",
            coadread | {"samples": shuffled, "label": "shuffled"},
            ablations="full",
            seeds=0,
        ),
        "micro_brca": single("micro-ai", brca),
        "micro_coadread": single("micro-ai", coadread),
    }


def main(out, *names):
    out = Path(out)
    out.mkdir(parents=True, exist_ok=True)
    for name, sweep in sweeps(out).items():
        if name in names or not names:
            started = time.perf_counter()
            finished = run(sweep, out / name, quiet=True, report=False)
            print(f"\n{name}: {time.perf_counter() - started:.0f} s", *finished.failures)
            print(*(note for note in finished.manifest["notes"] if "align" in note), sep="\n")
            rows, values = ["dataset", "validation", "ablation"], ["accuracy", "kappa", "auroc"]
            table = finished.summary.pivot_table(values, rows, "model", sort=False)
            if name == "confounded":
                table = table.groupby("ablation").agg(["mean", "sem"])
            print(table.round(3).to_string(), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
