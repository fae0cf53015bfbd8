import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import SurvfuncRight, survdiff
from studies import ROOT, simulate, small_sweep, write_study

from omicsweep.jobs import survival
from omicsweep.jobs.cli import main
from omicsweep.storage import InputError

METABRIC = ROOT.parent / "shared/data/metabric"


def followed(n=150, features=16, hazard=1.5, seed=0):
    """Class a dies sooner, and so do the old."""
    matrix, samples = simulate(n, features, effect=2.5, seed=seed)
    rng = np.random.default_rng(seed)
    samples["age"] = rng.integers(40, 80, n)
    death = rng.exponential(
        30 / np.exp(hazard * (samples["kind"] == "a") + 0.03 * (samples["age"] - 60))
    )
    end = rng.uniform(10, 60, n)
    return matrix, samples.assign(
        months=np.minimum(death, end).round(), died=(death < end).astype(int)
    )


def analyse(folder, matrix, samples, **options):
    write_study(folder, matrix, samples)
    options = {"time": "months", "event": "died", "samples": [folder / "samples.csv"]} | options
    return survival(folder / "matrix.csv", folder / "out", quiet=True, **options)


def test_curves_log_rank_and_cox_match_statsmodels(tmp_path):
    matrix, samples = followed()
    tables = analyse(tmp_path, matrix, samples, by="Kind", reference="B", covariates=["age"]).tables
    times, events = samples["months"], samples["died"]
    design = np.column_stack([samples["kind"] == "a", samples["kind"] == "c", samples["age"]])
    theirs = PHReg(times, design, events, ties="efron").fit()
    cox = pd.read_csv(tmp_path / "out/cox.csv")
    assert list(cox["term"]) == ["kind=a", "kind=c", "age"]
    expected = np.exp(np.column_stack([theirs.params, theirs.conf_int()]))
    np.testing.assert_allclose(cox[["hazard_ratio", "lower", "upper"]], expected, rtol=1e-3)
    assert tables["log_rank"]["statistic"][0] == pytest.approx(
        survdiff(times, events, samples["kind"])[0]
    )
    curve = SurvfuncRight(times[samples["kind"] == "a"], events[samples["kind"] == "a"])
    ours = tables["kaplan_meier"].query("group == 'a' and observed > 0")
    np.testing.assert_allclose(ours[["survival", "at_risk"]].T, [curve.surv_prob, curve.n_risk])
    assert {path.stem for path in tmp_path.glob("out/figures/*.png")} == {
        "kaplan_meier",
        "cox_forest",
    }
    with pytest.raises(InputError, match="--overwrite"):
        analyse(tmp_path, matrix, samples)


@pytest.mark.skipif(not METABRIC.exists(), reason="needs ../shared/data")
def test_metabric_matches_r(tmp_path):
    files = [str(METABRIC / "matrix.tsv.gz"), "--samples", str(METABRIC / "samples.tsv")]
    options = ["--time=os_months", "--event=os_event", "--by=pam50", "--reference=LumA"]
    said = CliRunner().invoke(main, ["survival", *files, *options, "-o", str(tmp_path)]).stdout
    ratios = [
        [1.3490, 1.0906, 1.6686],
        [1.7048, 1.4108, 2.06],
        [1.5081, 1.2945, 1.7569],
        [1.1582, 0.9044, 1.4832],
    ]
    cox = pd.read_csv(tmp_path / "cox.csv")
    np.testing.assert_allclose(cox[["hazard_ratio", "lower", "upper"]], ratios, atol=5e-4)
    for figure in ("44.452", "186.63", "0.577", "1,699 patients with 1,009", "not proportional"):
        assert figure in said


@pytest.mark.parametrize(
    ("name", "words", "refusal"),
    [
        ("OS_STATUS", ["0:LIVING", "1:DECEASED"], None),
        ("vital", ["alive", "Dead "], None),
        ("dfs", ["0:DiseaseFree", "1:Recurred/Progressed"], None),
        ("status", [1, 2], "'2', which could be either"),
        ("status", ["1:LIVING", "0:DECEASED"], "could be either"),
        ("status", ["Living", "Died of Other Causes"], "could be either"),
        ("censored", [1, 0], "unclear whether 1"),
    ],
)
def test_event_codings(tmp_path, name, words, refusal):
    matrix, samples = followed(40)
    samples[name] = np.array(words)[samples["died"]]
    if refusal:
        with pytest.raises(InputError, match=refusal):
            analyse(tmp_path, matrix, samples, event=name)
        assert not (tmp_path / "out").exists()
    else:
        groups = analyse(tmp_path, matrix, samples, event=name).tables["survival_groups"]
        assert groups["events"].sum() == samples["died"].sum()


def test_a_patient_counts_once_and_a_gene_is_split_at_its_median(tmp_path):
    matrix, samples = followed()
    found = analyse(tmp_path, matrix, samples.rename(columns={"pair": "patient"}), by="f00")
    groups = found.tables["survival_groups"]
    assert groups["n"].sum() == 75 and groups["group"][0].startswith("over ")


def test_biomarkers_and_predicted_classes_bear_on_survival(sweep, tmp_path):
    pipeline = ["log", {"select": {"method": "anova", "keep": 5}}]
    finished = sweep(small_sweep(tmp_path, followed(), pipeline=pipeline))
    options = {"run": finished.path, "top": 3, "covariates": ["age"]}
    tables = analyse(tmp_path, *followed(), by="predicted", **options).tables
    sizes = finished.predictions["predicted"].value_counts()
    assert tables["survival_groups"].set_index("group")["n"].to_dict() == sizes.to_dict()
    means = tables["c_index"].filter(like="c_index").mean()
    assert means["c_index_both"] > means["c_index_covariates"] and means["c_index"] > 0.6
    assert tables["cox_biomarkers"].set_index("term")["hazard_ratio"].idxmax() == "f00"
    assert "cross-validated C-index" in (finished.path / "report.html").read_text()
    others = [table.add_prefix("new", axis=0) for table in followed(seed=1)]
    assert analyse(tmp_path / "new", *others, **options).tables["c_index"]["c_index"].mean() > 0.6


def test_genes_chosen_by_the_outcome_itself_stay_at_chance(sweep, tmp_path):
    matrix, samples = followed(120, features=2000, hazard=0)
    dataset = {"label": {"time": "months", "event": "died", "horizon": 15}}
    content = small_sweep(tmp_path, (matrix, samples), dataset, pipeline=["log"])
    folds = analyse(tmp_path, matrix, samples, run=sweep(content).path).tables["c_index"]
    assert folds["c_index"].mean() == pytest.approx(0.5, abs=0.1)
    assert folds["biomarkers"].is_unique
