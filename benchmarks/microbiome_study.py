"""The whole microaibiome preset on TCMA, and the scores to set beside other implementations'.

Usage: python benchmarks/microbiome_study.py OUT [DATA]
"""

import sys
from pathlib import Path

from measure import OMICSWEEP, SHARED, measure

from omicsweep.jobs import run


def dataset(folder, label, matrix="matrix.tsv.gz", **keys):
    files = {"matrix": folder / matrix, "samples": folder / "samples.tsv"}
    return {"datasets": {folder.name: files | {"label": label, "group": "none"} | keys}}


def sweeps(data):
    full = {"preset": "microaibiome", "ablations": ["full"], "zero_schemes": ["half_min"]}
    tcma = data / "tcma"
    return {
        "one_percent": full | dataset(tcma, "project", "matrix_1pct.tsv.gz"),
        "three_folds": full
        | dataset(tcma, "project")
        | {"validation": {"folds": 3, "inner_folds": 3}},
        "centres": full
        | dataset(tcma, "project", cohort="first_center")
        | {"validation": "cohort"},
        "crc": dataset(data / "crc_cohorts", "study_condition", cohort="studyID")
        | {
            "pipeline": ["zeros", "clr", "standardize"],
            "models": {"logistic": {"C": 0.01}},
            "validation": "cohort",
        },
    }


def main(out, data=SHARED / "data"):
    out, data = Path(out), Path(data)
    files = [f"--matrix={data}/tcma/matrix.tsv.gz", f"--samples={data}/tcma/samples.tsv"]
    options = ["--preset=microaibiome", "--label=project", "--workers=2"]
    preset = measure(OMICSWEEP, "run", *options, *files, "-o", out / "preset")
    print(f"{preset.stdout}\npreset: {preset}")
    for name, sweep in sweeps(data).items():
        finished = run(sweep, out / name, quiet=True, report=False)
        table = finished.summary[["model", "accuracy", "pooled_accuracy", "auroc"]]
        if name == "crc":
            table = finished.scores[["fold", "auroc"]]
        print(f"\n{name}\n{table.round(3).to_string(index=False)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
