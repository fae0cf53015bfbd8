import numpy as np
import pytest
from studies import simulate, small_sweep

from omicsweep.jobs.sweeps.preparation import prepare
from omicsweep.storage import InputError


@pytest.fixture
def load(tmp_path):
    def load_study(columns=None, study=None, **dataset):
        matrix, samples = study or simulate()
        repeated = {
            name: np.resize(values, len(samples)) for name, values in (columns or {}).items()
        }
        job = prepare(
            small_sweep(tmp_path, (matrix, samples.assign(**repeated)), dataset), tmp_path
        )
        return job.studies["study"].study, "\n".join(job.notes)

    return load_study


def test_samples_join_by_id_not_position(load):
    matrix, samples = simulate()
    study, notes = load(study=(matrix.iloc[::-1], samples.sample(70, random_state=0)))
    assert list(np.array(study.classes)[study.labels]) == list(samples["kind"][study.samples])
    assert list(matrix.index[::-1][study.stored.rows]) == list(study.samples)
    assert "Left out 2 samples with no label" in notes


def test_case_and_spaces_do_not_make_classes_and_na_is_none(load):
    study, notes = load({"kind": ["Tumor", " tumor ", "Tumor", "Normal", "NA", ""]}, label="KIND")
    assert study.classes == ["Normal", "Tumor"]
    assert "Left out 24 samples with no label" in notes


def test_a_label_repeated_in_the_matrix_is_no_feature(load):
    matrix, samples = simulate(classes=(0, 1))
    study, notes = load(study=(matrix.assign(kind=samples["kind"]), samples))
    assert list(study.features) == list(matrix.columns)
    assert "repeats the column kind" in notes


@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize("classes", [("a", "b"), (0, 1)])
def test_labels_inside_the_matrix_file_need_no_sample_table(tmp_path, flip, classes):
    matrix, samples = simulate(classes=classes)
    table = samples[["kind"]].assign(lab=np.arange(72) // 9).join(matrix)
    (table.T if flip else table).to_csv(tmp_path / "all.csv")
    dataset = {"matrix": tmp_path / "all.csv", "label": "kind", "group": "lab"}
    study = prepare({"datasets": {"d": dataset}, "models": "svm"}, tmp_path).studies["d"].study
    assert list(study.features) == list(matrix.columns)
    assert (study.classes, len(set(study.groups))) == ([str(c) for c in classes], 8)


def test_where_and_label_map(load):
    where = {"site": ["site0", "SITE1"], "code": 1}
    study, notes = load({"code": ["01"]}, where=where, label_map={"a": "ab", "b": "ab"})
    assert (study.classes, list(np.bincount(study.labels))) == (["ab", "c"], [24, 12])
    assert "Left out 36 samples by where" in notes


@pytest.mark.parametrize(
    ("labels", "given", "expected"),
    [
        (["CRC", "CRC", "control"], None, "CRC"),
        (["non_responder", "responder", "responder"], None, "responder"),
        (["HER2+", "HER2+", "HER2-"], None, "HER2+"),
        ([1, 1, 0], None, "1"),
        (["a", "b", "a"], None, "b"),
        (["a", "b", "a"], "A", "a"),
    ],
)
def test_the_positive_class(load, labels, given, expected):
    study, notes = load({"kind": labels}, positive=given)
    assert study.classes[study.positive] == expected
    assert f"The positive class is {expected}." in notes


def test_a_label_from_survival_leaves_out_those_censored_early(load):
    columns = {"days": [10, 10, 100, 200, 200, 200], "relapse": [1, 0, 1, 1, 0, ""]}
    study, notes = load(columns, label={"time": "days", "event": "relapse", "horizon": 100})
    first = dict(zip(study.samples[:4], np.array(study.classes)[study.labels], strict=False))
    assert first == {"s000": "event", "s002": "event", "s003": "no_event", "s004": "no_event"}
    assert "12 samples censored before 100" in notes
    assert study.classes[study.positive] == "event"


@pytest.mark.parametrize(
    ("columns", "group", "n_groups", "note"),
    [
        ({"Subject_ID": np.arange(72) // 3}, None, 24, "Grouped by Subject_ID"),
        ({"patient": np.arange(72) // 3}, "none", 72, ""),
        ({"g": ["", "", *np.arange(70) // 2]}, "g", 37, "Grouped by g"),
        ({"g": np.arange(72)}, "g", 72, "never repeats"),
        (
            {"g": [f"{i // 2}{'AB'[i % 2]}" for i in range(72)]},
            {"column": "g", "pattern": "(.*)[AB]$"},
            36,
            "Grouped by g",
        ),
    ],
)
def test_groups(load, columns, group, n_groups, note):
    study, notes = load(columns, group=group)
    assert len(set(study.groups)) == n_groups
    assert note in notes


def test_tcga_barcodes_of_one_patient_are_grouped(load):
    ids = [f"TCGA-AA-{i // 2:04}-{i % 2}1A" for i in range(72)]
    study, notes = load(study=[table.set_axis(ids) for table in simulate()])
    assert len(set(study.groups)) == 36
    assert "Grouped by TCGA patient" in notes


def test_shallow_samples_and_the_scale_are_reported(load):
    matrix, samples = simulate()
    matrix.loc[matrix.index != "s005"] *= 100
    assert "tenth of the median: 's005'" in load(study=(matrix, samples))[1]
    assert "linear scale" in load(scale="linear")[1]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"where": {"site": "stie0"}}, "where: .* Did you mean 'site0'"),
        ({"label_map": {"z": "a"}}, "label_map: unknown class 'z'"),
        ({"batch": "sight"}, "batch: unknown column"),
        ({"confounders": ["sight"]}, "confounders: unknown column"),
        ({"positive": "a"}, "positive is for two classes"),
        ({"label": "id"}, "72 values for 72 samples"),
        ({"group": {"column": "pair", "pattern": "("}}, "not a regular expression"),
        ({"group": {"column": "pair", "pattern": "zzz"}}, "matches no value"),
        ({"label": {"time": "site", "event": "kind", "horizon": 1}}, "site should hold times"),
        (
            {"columns": {"e": [1, 2]}, "label": {"time": "e", "event": "e", "horizon": 1}},
            "'2', which could be either",
        ),
    ],
)
def test_bad_dataset_keys(load, keys, message):
    with pytest.raises(InputError, match=message):
        load(**keys)
