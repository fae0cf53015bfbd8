import gzip
import json

import numpy as np
import pandas as pd
import pytest
import zarr
from hypothesis import given
from hypothesis import strategies as st

from omicsweep.storage import InputError, blocks, open_dataset
from omicsweep.storage.dataset import annotations_of, make_dataset, write_dataset
from omicsweep.storage.importing import ImportOptions, load_dataset
from omicsweep.storage.names import numbered
from omicsweep.storage.readers import delimited, spool, text

MATRIX = "id,g1,g2\n001,1.5,2\n1,3,NA\nx,0,4\n"
VALUES = [[1.5, 2], [3, np.nan], [0, 4]]
SAMPLES = "kind,name\nb,x\na,001\n[Not Available],1\nc,other\n"


@pytest.fixture
def load(tmp_path):
    def load_text(matrix=MATRIX, samples=SAMPLES, name="m.csv", **options):
        (tmp_path / name).write_bytes(matrix if isinstance(matrix, bytes) else matrix.encode())
        (tmp_path / "s.csv").write_bytes(samples.encode())
        return load_dataset(
            tmp_path / name, [tmp_path / "s.csv"] if samples else [], ImportOptions(**options)
        )

    return load_text


@pytest.mark.parametrize(
    "matrix",
    [
        MATRIX,
        MATRIX.replace(",", "\t"),
        MATRIX.replace(",", ";").replace(".", ","),
        MATRIX.replace(",", ", "),
        MATRIX.replace("\n", "\r\n"),
        MATRIX.replace("\n", "\r"),
        MATRIX.replace("\n", ",\n"),
        MATRIX.replace("\n", "\n\n,,\n"),
        MATRIX.replace("NA", ""),
        MATRIX.replace("id,", ""),
        MATRIX.replace("id,", ","),
        "\ufeff" + MATRIX,
        MATRIX + "Total,4.5,6\n",
        MATRIX.replace(",", " "),
        ",id,g1,g2\n0,001,1.5,2\n1,1,3,NA\n2,x,0,4\n",
        "g1,id,remark,g2\n1.5,001,ok,2\n3,1,ok,NA\n0,x,,4\n",
        "gene,Length,001,1,x,note\ng1,900,1.5,3,0,ok\ng2,800,2,NA,4,ok\n",
        "My study\n\n" + MATRIX,
        "My study,,\n" + MATRIX,
        "# made by a tool, version 2\n" + MATRIX,
        'gene,"001","1","x"\n"g1",1.5,3,0\n"g2",2,NA,4\n',
    ],
)
def test_every_spelling_gives_the_same_dataset(load, matrix):
    dataset, _ = load(matrix)
    np.testing.assert_array_equal(dataset["matrix"], VALUES)
    assert list(dataset["sample"]) == ["001", "1", "x"]
    assert list(dataset["feature"]) == ["g1", "g2"]
    assert list(annotations_of(dataset)["kind"]) == ["a", "", "b"]


def test_ids_match_in_any_case_unless_case_tells_them_apart(load):
    assert annotations_of(load(MATRIX.replace("x", "X"))[0])["kind"][2] == "b"
    assert list(annotations_of(load(MATRIX + "X,1,1\n")[0])["kind"][2:]) == ["b", ""]


def test_gzip(load):
    dataset, notes = load(gzip.compress(MATRIX.encode()), name="m.csv.gz")
    np.testing.assert_array_equal(dataset["matrix"], VALUES)
    assert "3 samples matched by 'name'; 1 row not in the matrix" in notes[-1]


@pytest.mark.parametrize(
    ("matrix", "samples", "message"),
    [
        (MATRIX, "name,kind\nq,a\nr,b\n", "no sample ids in common.*'001'.*'q'"),
        (MATRIX + "x,1,1\n", SAMPLES, "m.csv has duplicate sample ids: 'x'"),
        (MATRIX, SAMPLES + "a,x\n", "s.csv has duplicate sample ids: 'x'"),
        (MATRIX.replace("3", "high"), SAMPLES, "line 3, column 'g1': 'high' is not a number"),
        (MATRIX.replace("3", "inf"), SAMPLES, "line 3, column 'g1': 'inf' is infinite"),
        (MATRIX.replace("1.5", '"1,500"'), SAMPLES, "'1,500' is ambiguous"),
        (MATRIX[:-3], SAMPLES, "line 4: 2 fields where the header has 3"),
        (MATRIX + "y,1,2\n" * 120 + "z,1\nw,1,2,3\n", SAMPLES, "line 125: 2 fields"),
        ("", SAMPLES, "holds no data"),
        (b"\x89PNG\xff\xfe\x00", SAMPLES, "not UTF-8"),
        ("id,x,1\nx,1,2\n1,3,4\n", SAMPLES, "Both the rows and the columns"),
        (MATRIX, 'name,kind\n001,"a\n1,b\nx,c\n', "quotation mark"),
    ],
)
def test_bad_files_name_their_fault(load, matrix, samples, message):
    with pytest.raises(InputError, match=message):
        load(matrix, samples)


def test_truncated_gzip(load):
    with pytest.raises(InputError, match=r"m\.csv\.gz cannot be read"):
        load(gzip.compress(MATRIX.encode())[:-12], name="m.csv.gz")


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (spool, "MAX_VALUES", "over 2 values"),
        (text, "MAX_BYTES", "over 2 bytes"),
        (text, "MAX_LINE", "line 1: the limits are 2 characters"),
        (text, "MAX_LINES", "line 3: the limits are"),
        (text, "MAX_FIELDS", "the limit is 2 fields"),
    ],
)
def test_size_limits(load, monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(InputError, match=message):
        load(MATRIX.replace("\n", ",1\n"), samples="")


def test_a_file_that_expands_too_far_is_refused(load, monkeypatch):
    monkeypatch.setattr(text, "ALWAYS_ALLOWED", 10**5)
    with pytest.raises(InputError, match="expands to over 200 times"):
        load(gzip.compress((b"0," * 10**5 + b"\n") * 20), name="m.csv.gz")


@given(st.integers(0, 10**6), st.integers(2, 40), st.integers(2, 40), st.booleans(), st.booleans())
def test_any_batching_reads_what_pandas_wrote(tmp_path_factory, seed, n, width, flip, quoted):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random((n, width)) < 0.1, np.nan, rng.lognormal(0, 9, (n, width)))
    frame = pd.DataFrame(values).add_prefix("g").add_prefix('s, "', axis=0)
    path = tmp_path_factory.mktemp("batches") / "m.csv"
    (frame.T if flip else frame).to_csv(path, quoting=2 if quoted else 0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BATCH_CHARACTERS", seed % 500)
        patch.setattr(spool, "IN_MEMORY", 100)
        patch.setattr(blocks, "BLOCK_VALUES", 50)
        dataset, _ = load_dataset(path, [], ImportOptions("columns" if flip else "rows"))
    np.testing.assert_array_equal(dataset["matrix"], values)
    assert list(dataset["sample"]) == list(frame.index)


def test_orientation_is_stated_when_assumed_and_can_be_set(load):
    dataset, notes = load(samples="")
    assert dataset["matrix"].shape == (2, 3)
    assert "assumed" in notes[0]
    assert load(samples="", samples_in="rows")[0]["matrix"].shape == (3, 2)


def test_repeated_features_are_kept_and_reported(load):
    dataset, notes = load(MATRIX.replace("g2", "g1"))
    assert list(dataset["feature"]) == ["g1", "g1 (2)"]
    assert "repeated" in notes[-1]


@given(st.lists(st.sampled_from(["a", "a (2)", "a (3)", "", "unnamed", "b"])))
def test_numbered_names_are_unique(names):
    assert len(set(numbered(names))) == len(names)


@pytest.fixture
def store(load, tmp_path):
    write_dataset(load()[0], tmp_path / "d.zarr", chunks=(1, 1))
    return tmp_path / "d.zarr"


def test_a_store_gives_back_what_was_imported(load, store):
    dataset = open_dataset(store)
    assert dataset["matrix"].dims == ("sample", "feature")
    assert dataset["matrix"].chunks == ((1, 1, 1), (1, 1))
    np.testing.assert_array_equal(dataset["matrix"], VALUES)
    assert list(annotations_of(dataset)["kind"]) == ["a", "", "b"]
    assert dataset.attrs["fingerprint"] == load()[0].attrs["fingerprint"]
    assert dataset.attrs["fingerprint"] != load(MATRIX.replace("4", "5"))[0].attrs["fingerprint"]


def test_a_store_without_annotations_opens(tmp_path):
    write_dataset(make_dataset(np.eye(2, dtype="f4"), "ab", "xy", {}), tmp_path / "d.zarr")
    assert annotations_of(open_dataset(tmp_path / "d.zarr")) == {}


def test_a_store_is_never_overwritten(load, store):
    with pytest.raises(InputError, match="already exists"):
        write_dataset(load()[0], store)


def test_a_lost_chunk_is_named(store):
    (store / "matrix/c/2/0").unlink()
    with pytest.raises(InputError, match="matrix/c/2/0 is missing"):
        open_dataset(store)


def test_a_damaged_chunk_is_refused(store):
    (store / "matrix/c/2/0").write_bytes(b"junk")
    with pytest.raises(InputError, match="not a readable"):
        open_dataset(store)


def test_values_edited_in_place_are_refused(store):
    zarr.open_array(store / "matrix")[0, 0] = 9
    with pytest.raises(InputError, match="changed after the import"):
        open_dataset(store)


def test_an_interrupted_import_leaves_no_store_that_opens(load, tmp_path):
    dataset, _ = load()

    def interrupt(block):
        raise KeyboardInterrupt

    dataset["matrix"].data = dataset["matrix"].data.map_blocks(interrupt, meta=np.empty((0, 0)))
    with pytest.raises(KeyboardInterrupt):
        write_dataset(dataset, tmp_path / "d.zarr")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.csv", "s.csv"]
    # After kill -9, the scratch folder stays.
    write_dataset(load()[0], tmp_path / ".partial-x/d.zarr")
    with pytest.raises(InputError, match="interrupted import"):
        open_dataset(tmp_path / ".partial-x/d.zarr")


def test_a_newer_format_is_refused(store):
    metadata = json.loads((store / "zarr.json").read_text())
    metadata["attributes"]["format_version"] = 99
    (store / "zarr.json").write_text(json.dumps(metadata))
    with pytest.raises(InputError, match="format version 99"):
        open_dataset(store)
