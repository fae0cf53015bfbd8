import re
import subprocess
import sys
from dataclasses import fields

import pytest
from studies import ROOT, simulate, write_study

from omicsweep.engine.metrics import METRICS
from omicsweep.engine.models import MODELS
from omicsweep.engine.steps import SELECT_METHODS, STEPS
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


@pytest.mark.parametrize("code", examples("commands.md", "python"), ids=["run", "transformers"])
def test_the_python_examples_run_as_scripts_without_a_main_guard(tmp_path, code):
    write_study(tmp_path, *simulate())
    (tmp_path / "script.py").write_text(code)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout


def test_every_name_is_documented():
    parts = STEPS | SELECT_METHODS | MODELS | SCHEMES
    names = [*parts, *(field.name for part in parts.values() for field in fields(part))]
    names += [key for section in (Sweep, DatasetSpec, Ablation) for key in section.model_fields]
    assert not [name for name in names if f"`{name}`" not in page("sweep-file.md")]
    assert not [name for name in METRICS if f"`{name}`" not in page("tables.md")]


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.yaml")), ids=lambda path: path.name)
def test_the_example_sweeps_fit_the_schema(path):
    assert expand_pipelines(read_sweep(path), [])
