import ast
import subprocess
import sys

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
