"""A small simulated microbiome study with planted markers."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from ..storage.run_folder import RunFolder
from .results.runs import Run
from .running.runner import run

CLASSES = ("colon", "healthy", "stomach")
PATIENTS, TAXA, MARKERS_PER_CLASS, READS = 90, 60, 2, 2000
MARKERS = [f"marker_{name}_{i + 1}" for name in CLASSES for i in range(MARKERS_PER_CLASS)]


def run_demo(out: Path) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        dataset = _simulate(Path(folder))
        sweep = {
            "preset": "microaibiome",
            "datasets": {"simulated": dataset | {"label": "diagnosis"}},
            "ablations": {
                "full": {},
                "no_clr": {"drop": ["zeros", "clr"]},
                "keep": {"each": {"select.keep": [0.2]}},
            },
            "zero_schemes": ["half_min", "multiplicative"],
            "validation": {"folds": 3, "inner_folds": 3},
        }
        # After an upgrade, an earlier demo may be replaced, but never a run of real data.
        earlier = RunFolder(out).manifest() or {}
        return run(sweep, out, recompute=list(earlier.get("datasets", ())) == ["simulated"])


def markers_found(demo: Run) -> str:
    features = demo.features.query("ablation == 'full' and zero_scheme == 'half_min'")
    top = list(features["feature"].head(len(MARKERS)))
    return (
        f"{len(set(top) & set(MARKERS))} of the {len(MARKERS)} planted markers are among the top "
        f"{len(MARKERS)} features: {', '.join(top)}."
    )


def _simulate(folder: Path) -> dict[str, Path]:
    """Write read counts for two samples of each patient. Each class raises its own markers."""
    rng = np.random.default_rng(0)
    diagnosis = np.arange(PATIENTS) % len(CLASSES)
    typical = np.r_[np.zeros(len(MARKERS)), rng.normal(0, 2, TAXA - len(MARKERS))]
    logs = typical + rng.normal(0, 1, (PATIENTS, TAXA))
    logs[:, : len(MARKERS)] += 1.8 * np.eye(len(CLASSES)).repeat(MARKERS_PER_CLASS, 1)[diagnosis]
    patient = np.arange(PATIENTS).repeat(2)
    abundance = np.exp(logs[patient] + rng.normal(0, 0.5, (len(patient), TAXA)))
    counts = rng.multinomial(READS, abundance / abundance.sum(axis=1, keepdims=True))
    ids = pd.Index([f"sample_{i:03}" for i in range(len(patient))], name="sample")
    taxa = MARKERS + [f"taxon_{i:02}" for i in range(TAXA - len(MARKERS))]
    annotations = {"diagnosis": np.array(CLASSES)[diagnosis[patient]], "patient": patient}
    files = {"matrix": folder / "matrix.csv", "samples": folder / "samples.csv"}
    pd.DataFrame(counts, ids, pd.Index(taxa)).to_csv(files["matrix"])
    pd.DataFrame(annotations, ids).to_csv(files["samples"])
    return files
