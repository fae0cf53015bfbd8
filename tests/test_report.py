import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from browser import needs_browser, opened
from click.testing import CliRunner
from studies import simulate, small_sweep

from omicsweep.jobs import open_run, run
from omicsweep.jobs.cli import main

SCRIPT, FORMULA, MATH = "<script>a(1)</script>", "=1+1", "$a_b$ 50%"


@pytest.fixture(scope="module")
def finished(client, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    matrix, samples = simulate(classes=(SCRIPT, FORMULA, MATH), effect=2.5)
    matrix = (matrix + 1).rename(columns={"f00": SCRIPT, "f01": FORMULA, "f02": MATH})
    members = [{"gbm": {"n_estimators": 5}}, "knn"]
    content = small_sweep(
        folder,
        (matrix, samples.assign(plate=np.arange(72) // 5 % 2)),
        {"batch": "plate"},
        pipeline=[
            "log",
            "combat",
            {"attention": {"keep": 10}},
            {"select": {"method": "anova", "keep": 4}},
        ],
        models={MATH: {"type": "svm"}, SCRIPT: {"type": "ensemble", "members": members}},
        ablations={"full": {}, FORMULA: {"set": {"select.keep": 8}}},
    )
    return run(content, folder / "run", client, quiet=True)


def test_every_figure_is_written_twice_and_holds_names_as_text(finished):
    figures = finished.path / "figures"
    expected = {
        "ranking",
        "ablations",
        "top_k",
        "confusion",
        "curves",
        "co_occurrence",
        "attention",
    }
    expected |= {"samples-before-combat", "samples-after-combat", "features_left", "time"}
    for suffix in ("svg", "png"):
        assert {path.stem for path in figures.glob(f"*.{suffix}")} == {*expected, "learning_curves"}
    for name in ("confusion", "co_occurrence", "attention"):
        assert {SCRIPT, FORMULA, MATH} <= set(
            ElementTree.parse(figures / f"{name}.svg").getroot().itertext()
        )


def test_names_stay_text_in_latex_markdown_and_csv(finished):
    tables = finished.path / "tables"
    assert r"\$a\_b\$ 50\% & =1+1" in (tables / "ablations.tex").read_text()
    assert r"\textless{}script\textgreater{}" in (tables / "comparisons.tex").read_text()
    assert r"| \<script\>a(1)\</script\> |" in (tables / "models.md").read_text()
    assert "'=1+1" in set(pd.read_csv(tables / "calibration.csv")["class"])


@needs_browser
def test_the_page_works_offline_and_sorts(finished):
    address = (finished.path / "report.html").as_uri()
    with opened(address) as (page, errors, requests):
        assert SCRIPT in page.inner_text("body") and page.locator("script").count() == 1
        assert "research use" in page.inner_text("header")
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        table = page.locator("table").first
        column = table.locator("th").all_inner_texts().index("Brier score") + 1
        for descending in (False, True):
            table.get_by_role("button", name="Brier score").click()
            shown = [*map(float, table.locator(f"td:nth-child({column})").all_inner_texts())]
            assert shown == sorted(finished.summary["brier"].round(3), reverse=descending)
    assert not errors
    assert [url for url in requests if not url.startswith("data:")] == [address]


def test_an_unfinished_run_reports_what_it_has_without_its_data(finished, tmp_path):
    copy = shutil.copytree(finished.path, tmp_path / "run")
    (copy / "figures/mine.png").touch()
    shutil.rmtree(copy / "data")
    last = finished.cells[-1].result_key.encode()
    next(p for p in copy.glob("results/*.zip") if last in p.read_bytes()).unlink()
    assert CliRunner().invoke(main, ["report", str(copy)]).exit_code == 0
    page = (copy / "report.html").read_text()
    assert "The run is incomplete" in page and "The best of" in page
    shutil.rmtree(copy / "results")
    assert "No configuration has a score" in open_run(copy).write_report().read_text()
    assert {path.name for path in copy.glob("figures/*.png")} == {"mine.png", "time.png"}


def test_shared_time_adds_up_and_every_stage_is_there(finished):
    timings = finished.timings
    assert {"combat", "attention", "anova", "svm", "gbm"} <= set(timings["stage"])
    spent = finished.folder.results.seconds()
    assert 0 < timings["seconds_shared"].sum() <= sum(spent.values())
    attention = timings.query("stage == 'attention' and ablation != 'no_combat'")
    assert (attention["seconds_shared"] < attention["seconds"]).all()
