import ast
import subprocess
import sys
import tomllib

import pytest
from studies import ROOT

FORBIDDEN = {
    "storage": {"engine", "jobs", "sklearn", "click", "pickle"},
    "engine": {"jobs", "click", "rich", "pickle"},
}


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name in [getattr(node, "module", None) or "", *(a.name for a in node.names)]:
                yield from name.split(".")


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_imports_run_one_way(layer):
    files = list((ROOT / layer).rglob("*.py"))
    assert files
    assert not {(f.name, n) for f in files for n in imported_names(f) if n in FORBIDDEN[layer]}


def test_help_loads_no_numerical_library():
    script = "import sys, omicsweep.jobs.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = (
        path
        for layer in ("engine", "jobs", "storage")
        for path in (ROOT / layer).rglob("__init__.py")
    )
    assert set(listed) == {
        ".".join(["omicsweep", *path.parent.relative_to(ROOT).parts]) for path in found
    }
