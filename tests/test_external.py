import numpy as np
import pandas as pd
import pytest
from studies import assert_same_predictions, write_study

from omicsweep.jobs.cli.terminal import show_run
from omicsweep.jobs.sweeps.preparation import prepare
from omicsweep.storage import InputError


def expression(name, n=60, seed=0):
    """Log expression in which every gene is 2 sd higher in tumours."""
    rng = np.random.default_rng(seed)
    ids, tumour = pd.Index([f"{name}{i:02}" for i in range(n)], name="id"), np.arange(n) % 2
    values = np.linspace(4, 12, 30) + tumour[:, None] + rng.normal(0, 0.5, (n, 30))
    samples = {"kind": np.where(tumour, "tumour", "normal"), "site": np.arange(n) // 30}
    genes = [f"ENSG{i:05}.1" for i in range(30)]
    return pd.DataFrame(values, ids, genes), pd.DataFrame(samples, ids)


def z_scored(name, **options):
    matrix, samples = expression(name, seed=1, **options)
    return (matrix - matrix.mean()) / matrix.std(), samples


@pytest.fixture
def content(tmp_path):
    def make(b, b_keys=None, a=None, a_keys=None, pipeline=("log", "standardize"), **validation):
        datasets = {
            name: write_study(tmp_path / name, *study, **(keys or {}))["datasets"]["study"]
            for name, study, keys in (("A", a or expression("a"), a_keys), ("B", b, b_keys))
        }
        if "scheme" not in validation:
            validation |= {"scheme": "external", "train": "A", "test": "B"}
        models = {"svm": {"C": [1, 2]}}
        keys = {"pipeline": list(pipeline), "models": models, "tune_by": "accuracy"}
        return keys | {"datasets": datasets, "validation": validation | {"inner_folds": 2}}

    return make


def accuracy(finished):
    return finished.scores.groupby("validation")["accuracy"].mean().to_dict()


def notes(finished):
    return "\n".join(finished.manifest["notes"])


def test_features_match_by_name_and_the_rest_are_counted(sweep, content):
    matrix, samples = expression("b", seed=1)
    plain = sweep(content((matrix.iloc[:, 5:], samples)), "plain")
    renamed = matrix.iloc[:, :4:-1].rename(columns=lambda gene: gene[:-1] + "7").assign(extra=9.0)
    finished = sweep(content((renamed, samples.assign(kind=samples["kind"].str.upper()))))
    assert "25 features match by name; unmatched: 5 of A, 1 of B" in notes(finished)
    np.testing.assert_array_equal(*(r.predictions.filter(like="p_") for r in (finished, plain)))
    (row,) = finished.scores.itertuples()
    assert (row.dataset, row.fold, row.n_train, row.n_test, row.accuracy) == ("A", "B", 60, 60, 1)
    assert finished.summary["rank"].isna().all()


def test_a_clear_mismatch_is_aligned_and_the_unaligned_score_is_given_too(sweep, content, capsys):
    finished = sweep(content(z_scored("b")))
    assert accuracy(finished) == {"external": 1, "external_unaligned": 0.5}
    assert "B is aligned to A by zscore" in notes(finished)
    assert "assumes a similar mix of classes" in notes(finished)
    assert finished.fits["standardize"] == 3  # shared by both
    show_run(finished)
    assert "external_unaligned" in capsys.readouterr().out


def test_a_stretched_scale_is_aligned_too(sweep, content):
    matrix, samples = expression("b", seed=1)
    stretched = matrix.mean() + 5 * (matrix - matrix.mean())
    assert "times the training sd" in notes(sweep(content((stretched, samples))))


@pytest.mark.parametrize("n", [2, 60])
def test_a_cohort_of_one_class_is_not_mistaken_for_a_mismatch(sweep, content, n):
    finished = sweep(content(expression("b", n, seed=1), {"where": {"kind": "normal"}}))
    assert accuracy(finished) == {"external": 1}


def test_each_dataset_is_logged_by_its_own_scale(sweep, content):
    matrix, samples = expression("b", seed=1)
    assert accuracy(sweep(content((2**matrix - 1, samples)))) == {"external": 1}


def test_quantile_alignment_gives_each_row_the_training_distribution(sweep, content):
    def tilted(study):
        matrix, samples = study
        return matrix.assign(**{"ENSG00000.1": 4 + 8 * (samples["kind"] == "tumour")}), samples

    matrix, samples = tilted(expression("b", seed=1))
    pair = {
        "a": tilted(expression("a")),
        "b": (matrix * 2 - 20, samples),
        "b_keys": {"scale": "log"},
    }
    finished = sweep(content(**pair, pipeline=[], align="quantile"))
    assert accuracy(finished) == {"external": 1, "external_unaligned": 0.5}


def test_test_labels_reach_neither_alignment_nor_a_new_batch(sweep, content):
    matrix, samples = z_scored("b")
    keys = {"a_keys": {"batch": "site"}, "pipeline": ["log", "combat", "standardize"]}
    runs = [
        sweep(content((matrix, samples.assign(kind=kind)), {"batch": "site"}, **keys), name)
        for name, kind in (("plain", samples["kind"]), ("shuffled", np.sort(samples["kind"])))
    ]
    assert_same_predictions(*(run.predictions.drop(columns="truth") for run in runs))
    assert set(runs[0].steps.query("measure.str.startswith('new batches')")["max"]) == {2}


def test_a_test_dataset_is_scored_by_cohort_and_shared_samples_leave_training(sweep, content):
    matrix, samples = (table.rename(index={"b00": "a00"}) for table in expression("b", seed=1))
    scores = sweep(content((matrix, samples), {"cohort": "site"})).scores
    assert scores[["fold", "n_train", "n_test"]].values.tolist() == [
        ["B/0", 59, 30],
        ["B/1", 60, 30],
    ]


def test_a_patient_in_both_datasets_leaves_training_though_neither_repeats_them(sweep, content):
    def with_patients(name, start):
        matrix, samples = expression(name, seed=start)
        return matrix, samples.assign(patient=np.arange(start, start + 60))

    pair = {"a": with_patients("a", 0), "b": with_patients("b", 50)}
    finished = sweep(content(**pair))
    assert list(finished.scores["n_train"]) == [50]
    assert "drops 10 training samples" in notes(finished)
    assert list(sweep(content(**pair, ids="separate")).scores["n_train"]) == [60]


def test_leave_dataset_out_aligns_training_datasets_too(sweep, content, tmp_path):
    three = content(z_scored("b", n=50), scheme="leave_dataset_out")
    three["datasets"]["C"] = write_study(tmp_path / "C", *expression("c", 40, 2))["datasets"][
        "study"
    ]
    three["validation"] = [three["validation"], {"folds": 2, "inner_folds": 2}]
    table = sweep(three).datasets.set_index(["validation", "tested_on"])["accuracy"]
    assert table["leave_dataset_out"].to_dict() == {"A": 1, "B": 1, "C": 1}
    assert table["leave_dataset_out_unaligned", "B"] == 0.5
    assert list(table["kfold"].index) == ["A", "B", "C"]


@pytest.mark.parametrize(
    ("b", "keys", "message"),
    [
        (z_scored("b", n=19), {}, "19 samples are too few"),
        (expression("a", seed=1), {}, "ids: separate"),
        ((expression("b")[0].add_prefix("x"), expression("b")[1]), {}, "share no feature name"),
        (expression("b"), {"b_keys": {"label": "site"}}, "label_map"),
        (expression("b"), {"scheme": "external", "train": "A", "test": ["b"]}, "Did you mean 'B'"),
        (expression("b"), {"scheme": "external", "test": "B"}, "needs the key train"),
        (expression("b"), {"scheme": "external", "train": "A", "test": "A"}, "both train and test"),
    ],
)
def test_what_cannot_work_is_refused(content, tmp_path, b, keys, message):
    with pytest.raises(InputError, match=message):
        prepare(content(b, **keys), tmp_path / "run")
