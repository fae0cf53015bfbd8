import gzip
import os
import re
import shutil
import subprocess
import sys
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from studies import ROOT, omicsweep, simulate, write_study, write_sweep

from omicsweep import jobs
from omicsweep.engine.metrics import METRICS
from omicsweep.engine.models import MODELS
from omicsweep.engine.steps import SELECT_METHODS, STEPS
from omicsweep.jobs.cli import main
from omicsweep.jobs.results.runs import TABLES
from omicsweep.jobs.sweeps.pipelines import expand_pipelines
from omicsweep.jobs.sweeps.schema import Ablation, DatasetSpec, Sweep
from omicsweep.jobs.sweeps.sweep_file import read_sweep
from omicsweep.jobs.sweeps.validations import SCHEMES


def page(name):
    return (ROOT / "docs" / name).read_text()


def examples(name, language):
    return re.findall(f"```{language}\n(.*?)```", page(name), re.DOTALL)


def test_the_example_sweep_runs(sweep, tmp_path):
    write_study(tmp_path, *simulate())
    (tmp_path / "sweep.yaml").write_text(examples("sweep-file.md", "yaml")[0])
    assert set(sweep(tmp_path / "sweep.yaml").scores["status"]) == {"ok"}


@pytest.mark.parametrize("code", examples("python.md", "python"), ids=["run", "transformers"])
def test_the_python_examples_run_as_scripts_without_a_main_guard(tmp_path, code):
    write_study(tmp_path, *simulate())
    (tmp_path / "script.py").write_text(code)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout


def test_the_walk_through_ends_in_predictions(tmp_path):
    matrix, samples = simulate(40, classes=("Liver Tumor Tissue", "Liver Non-Tumor Tissue"))
    about = {"Tissue": samples["kind"], "Individual": samples["pair"] + np.resize([*"AB"], 40)}
    lines = [["!Series_title", "Simulated"], ["!Sample_geo_accession", *samples.index]]
    lines += [["!Sample_characteristics_ch1", *(f"{k}: " + v)] for k, v in about.items()]
    table = np.log2(matrix + 1).T.to_csv(sep="\t", index_label="ID_REF")
    text = "".join("\t".join(line) + "\n" for line in lines)
    text += f"!series_matrix_table_begin\n{table}!series_matrix_table_end\n"
    (tmp_path / "GSE14520-GPL571_series_matrix.txt.gz").write_bytes(gzip.compress(text.encode()))
    (tmp_path / "sweep.yaml").write_text(*examples("walk-through.md", "yaml"))
    for line in "".join(examples("walk-through.md", "sh")).splitlines():
        done = omicsweep(*line.split()[1:], cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    predicted = pd.read_csv(tmp_path / "predictions.csv", index_col=0)["predicted"]
    assert (predicted[samples.index] == samples["kind"]).mean() > 0.8


def test_a_step_a_model_and_a_reader_each_take_one_file(tmp_path):
    package = tmp_path / "site/omicsweep"
    for folder in ("engine", "jobs", "storage"):
        shutil.copytree(ROOT / folder, package / folder)  # with the kernels' cache
    for code in examples("../CONTRIBUTING.md", "python"):
        (package / code.split()[1]).write_text(code)
    (entry,) = re.findall(r"`(Format\(.*)`", page("../CONTRIBUTING.md"))
    for folder, lines in {
        "engine/steps": "from .winsorize import Winsorize; STEPS['winsorize'] = Winsorize",
        "engine/models": "from .centroid import Centroid; MODELS['centroid'] = Centroid",
        "storage/readers": f"from . import npz; FORMATS = ({entry}, *FORMATS)",
    }.items():
        with (package / folder / "__init__.py").open("a") as file:
            file.write(lines)
    matrix, samples = simulate(effect=3)
    names = {"samples": list(matrix.index), "genes": list(matrix.columns)}
    np.savez(tmp_path / "matrix.npz", values=np.log1p(matrix), **names)
    sweep = write_study(tmp_path, matrix, samples)
    sweep["datasets"]["study"]["matrix"] = "matrix.npz"
    sweep |= {"pipeline": ["winsorize"], "models": {"centroid": {"temperature": [1, 10]}}}
    write_sweep(tmp_path / "sweep.yaml", sweep)
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(package.parent)}}
    done = omicsweep("run", "sweep.yaml", "-o", "run", "--no-report", **options)
    assert done.returncode == 0, done.stderr
    assert pd.read_csv(tmp_path / "run/tables/summary.csv").at[0, "accuracy"] > 0.8


def test_every_command_option_and_table_is_documented():
    text = "".join(map(page, ("commands.md", "input-files.md")))
    names = [f"omicsweep {name}" for name in main.commands]
    names += [p.opts[0] for command in main.commands.values() for p in command.params]
    names = [name for name in names if name.startswith(("-", "omicsweep")) and name != "--report"]
    assert not [name for name in names if name not in text]
    assert not [name for name in TABLES if f"`{name}." not in page("tables.md")]
    assert not [name for name in dir(jobs) if f"`{name}" not in page("python.md")]


@pytest.mark.parametrize(
    "path", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_every_link_leads_somewhere(path):
    for file, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", path.read_text()):
        target = path.parent / file if file else path
        assert target.exists()
        if anchor:
            titles = re.findall("^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_every_name_is_documented():
    parts = STEPS | SELECT_METHODS | MODELS | SCHEMES
    names = [*parts, *(field.name for part in parts.values() for field in fields(part))]
    names += [key for section in (Sweep, DatasetSpec, Ablation) for key in section.model_fields]
    assert not [name for name in names if f"`{name}`" not in page("sweep-file.md")]
    assert not [name for name in METRICS if f"`{name}`" not in page("tables.md")]


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.yaml")), ids=lambda path: path.name)
def test_the_example_sweeps_fit_the_schema(path):
    assert expand_pipelines(read_sweep(path), [])
