import formats
import numpy as np
import openpyxl
import pandas as pd
import pytest
from formats import GENES, SAMPLES, TSV, VALUES, WRITERS
from studies import ROOT, assert_same_predictions, simulate, small_sweep

from omicsweep.storage import InputError
from omicsweep.storage.dataset import annotations_of, write_dataset
from omicsweep.storage.importing import ImportOptions, load_dataset

REAL = ROOT.parent / "shared/data/formats"


@pytest.fixture
def load(tmp_path):
    """Take each file as its text, or by its name in `WRITERS`."""

    def write(content, name):
        path = tmp_path / (content if content in WRITERS else name)
        WRITERS.get(content, formats.text(content))(path)
        return path

    def load_files(matrix, *tables, feature_map=None, **options):
        paths = [write(table, f"table{i}.txt") for i, table in enumerate(tables)]
        options = ImportOptions(
            feature_map=feature_map and write(feature_map, "map.tsv"), **options
        )
        dataset, notes = load_dataset(write(matrix, "matrix.txt"), paths, options)
        annotations = {name: list(column) for name, column in annotations_of(dataset).items()}
        return dataset["matrix"].to_pandas(), annotations, "\n".join(notes)

    return load_files


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("tables", [[], ["id,kind\ns3,a\ns1,a\ns2,b\n"]], ids=["alone", "joined"])
def test_every_format_gives_the_same_matrix(load, name, tables):
    if name == "xena.tsv" and not tables:
        tables = ["id,kind\ns3,a\ns1,a\ns2,b\n"]  # its corner says sample, as for samples in rows
    frame, annotations, _ = load(name, *tables)
    np.testing.assert_array_equal(frame, VALUES)
    assert (list(frame.index), list(frame.columns)) == (SAMPLES, GENES)
    if tables or name.endswith("h5ad"):
        assert annotations["kind"] == ["a", "b", "a"]


@pytest.mark.parametrize("name", [*formats.BINARY, "v2.gct", "series_matrix.txt"])
def test_a_truncated_file_is_refused_by_name(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: -15 if name == "v2.gct" else -path.stat().st_size // 8])
    with pytest.raises(InputError, match=name):
        load_dataset(path)


@pytest.mark.skipif(not REAL.exists(), reason="needs ../shared/data")
@pytest.mark.parametrize(
    ("matrix", "tables", "shape"),
    [
        ("geo/*", None, (43, 22_268)),
        ("cbioportal/brca_study_es_0/*expr*", "*clinical*", (526, 6)),
        ("cbioportal/coadread/*", None, (592, 200)),
        ("xena/CNV*", "*.tsv", (1080, 24_776)),
        ("xena/*.tpm", None, (48, 6)),
        ("gct/*.gct", "*.cls", (48, 12_564)),
        ("featurecounts/*", None, (6, 1378)),
        ("r_write_table/*", None, (10, 17_256)),
        ("qiime2/feature*", "sample*", (34, 770)),
        ("qiime2/*.qza", "sample*", (34, 770)),
        ("biom_hdf5/*", None, (34, 770)),
        ("biom_json/*.biom", "*.csv", (27, 151)),
        ("biom_tsv/*", None, (200, 299)),
        ("metaphlan/*", None, (6, 16)),
        ("mothur/*.shared", "*.tsv", (490, 335)),
    ],
)
def test_real_files(matrix, tables, shape):
    (path,) = REAL.glob(matrix)
    dataset, _ = load_dataset(path, sorted(path.parent.glob(tables)) if tables else [])
    assert dataset["matrix"].shape == shape


def test_geo_characteristics_go_by_name_and_serve_as_a_sample_table(load):
    counts = "gene,three,one,two\ng1,1,2,3\ng2,4,5,6\n"
    assert load("series_matrix.txt")[1]["tissue"] == ["tumour", "", "normal"]
    assert load(counts, formats.series("gene\ts1\ts2\ts3\n"))[1]["age"] == ["7: months", "50", "61"]
    with pytest.raises(InputError, match="supplementary counts"):
        load(formats.series("gene\ts1\ts2\ts3\n"))


@pytest.mark.parametrize("order", [1, -1])
def test_cbioportal_patients_join_through_their_samples(load, order):
    top = "#One\tTwo\n#First\tSecond\n#STRING\tSTRING\n#1\t1\n"
    samples = top + "PATIENT_ID\tSAMPLE_ID\np1\ts1\np1\ts2\np2\ts3\n"
    patients = top + "PATIENT_ID\tER\np2\t-\np1\t+\np3\t[Not Available]\n"
    assert load(TSV, *[samples, patients][::order])[1]["ER"] == ["+", "+", "-"]


@pytest.mark.parametrize("heading", ["sample-id", "#SampleID"])
def test_qiime_metadata(load, heading):
    table = f"# note\n{heading}\tsite\tx\n#q2:types\tcategorical\tnumeric\n"
    table += "s1\tgut\n#s2\tskin\t1\ns3\tear\t2\n"
    assert load(TSV, table)[1]["site"] == ["gut", "", "ear"]


def test_sample_tables_in_spreadsheets_and_parquet_keep_numeric_ids_whole(tmp_path):
    (tmp_path / "m.csv").write_text("gene,7,8\ng1,1,2\ng2,3,4\ng3,5,6\n")
    pd.DataFrame({"id": [8.0, 7.0], "kind": ["b", "a"]}).to_excel(tmp_path / "s.xlsx", index=False)
    pd.DataFrame({"age": [None, 40]}, [7, 8]).to_parquet(tmp_path / "s.parquet")
    dataset, _ = load_dataset(tmp_path / "m.csv", [tmp_path / "s.xlsx", tmp_path / "s.parquet"])
    assert [list(annotations_of(dataset)[c]) for c in ("kind", "age")] == [["a", "b"], ["", "40"]]


def test_a_stray_cell_in_a_sheets_far_corner_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "id", "oops"
    book.save(tmp_path / "m.xlsx")
    with pytest.raises(InputError, match="XFD1048576"):
        load_dataset(tmp_path / "m.xlsx")


def test_cls_labels(load):
    for labels in ("0 1 0", "x y x", "ALL AML ALL"):
        assert load("v2.gct", f"3 2 1\n# ALL AML\n{labels}\n")[1] == {
            "class": ["ALL", "AML", "ALL"]
        }
    with pytest.raises(InputError, match="GSEA and GenePattern"):
        load("v2.gct", "3 2 1\n# ALL AML\n1 0 1\n")
    with pytest.raises(InputError, match="2 labels for 3 samples"):
        load("v2.gct", "2 2 1\n# ALL AML\n0 1\n")


def with_ids(ids, table_ids):
    return TSV.replace("s1\ts2\ts3", "\t".join(ids)), "kind,id\n" + "".join(
        f"{kind},{name}\n" for kind, name in zip("abc", table_ids, strict=False)
    )


@pytest.mark.parametrize(
    ("ids", "table_ids", "how"),
    [
        (["X1.a", "X2.b", "c.3"], ["1-a", "2-b", "c-3"], "R's X prefix"),
        (["A 1", "a2", "A3"], ["a1", "A2", "A3"], "case and spaces"),
        (["/d/a.sorted.bam", "/d/bAligned.sortedByCoord.out.bam", "c.bam"], [*"abc"], "suffixes"),
        ([f"run/{name}/hits.bam" for name in "xyz"], [*"xyz"], "last folder"),
        (
            ["TCGA-AA-0001-01A-11R", "TCGA-AA-0001-11A-01R", "TCGA-AA-0002-01B-11R"],
            ["TCGA-AA-0001-01", "TCGA-AA-0001-11", "TCGA-AA-0002-01"],
            "past the sample type",
        ),
        ([f"TCGA.AA.000{i}.01" for i in "123"], [f"TCGA-AA-000{i}" for i in "123"], "the patient"),
    ],
)
def test_ids_that_differ_in_a_regular_way_are_joined_and_it_is_said(load, ids, table_ids, how):
    frame, annotations, notes = load(*with_ids(ids, table_ids))
    assert (list(frame.index), annotations["kind"]) == (ids, ["a", "b", "c"])
    assert how in notes


@pytest.mark.parametrize(
    ("ids", "table_ids"),
    [
        (["001", "002", "003"], ["1", "2", "3"]),
        (
            ["TCGA-AA-0001-01", "TCGA-AA-0001-11", "TCGA-AA-0002-01"],
            ["TCGA-AA-0001", "TCGA-AA-0002"],
        ),
        ([f"TCGA-AA-000{i}-11" for i in "123"], [f"TCGA-AA-000{i}-01" for i in "123"]),
    ],
)
def test_ids_that_are_not_one_to_one_are_shown_from_both_sides(load, ids, table_ids):
    with pytest.raises(InputError, match=f"{ids[0]}.*'{table_ids[0]}'"):
        load(*with_ids(ids, table_ids))


def test_the_id_column_is_found_by_matching_or_named(load):
    matrix = "tube,name,g1\nt1,s1,1.5\nt2,s2,2\nt3,s3,3\n"
    assert list(load(matrix, "id,kind\ns1,a\ns2,b\n")[0].index) == SAMPLES
    table = "old,new,kind\ns1,s3,a\ns2,s2,b\ns3,s1,c\n"
    assert load(TSV, table, id_column="new")[1]["kind"] == ["c", "b", "a"]
    with pytest.raises(InputError, match="Did you mean 'new'"):
        load(TSV, table, id_column="neww")


def test_a_table_without_ids_is_never_joined_by_position(load):
    matrix = "f1,f2,label\n0.5,1,a\n1.5,2,b\n0.5,3,a\n"
    frame, annotations, _ = load(matrix)
    assert (list(frame.columns), annotations) == (["f1", "f2"], {"label": ["a", "b", "a"]})
    with pytest.raises(InputError, match="no sample ids in common"):
        load(matrix, "n,kind\n1,x\n2,y\n3,x\n")


def test_a_blank_symbol_falls_back_on_the_entrez_id(load):
    assert list(load(formats.TEXT["cbioportal.txt"].replace("g1", ""))[0].columns) == ["7", "g2"]


@pytest.mark.parametrize(("first", "merged"), [(1, 4), (1.5, 2.25)], ids=["counts", "logs"])
def test_a_feature_map_sums_counts_and_averages_the_rest(load, first, merged):
    matrix = f"id,s1,s2\nENSG1.4,{first},NA\nENSG2.1,3,7\nENSG3.1,5,5\nENSG4.1,6,6\n"
    mapping = "entrez\tsymbol\tensembl\n1\tA\tENSG1\n1\tA\tENSG2\n2\tB /// C\tENSG3\n"
    frame, _, notes = load(matrix, feature_map=mapping)
    assert frame.to_dict("list") == {"A": [merged, 7], "ENSG3.1": [5, 5], "ENSG4.1": [6, 6]}
    assert "2 with no name or several keep their ids" in notes
    with pytest.raises(InputError, match="maps none of the features"):
        load(TSV, feature_map=mapping)


LINEAGES = [
    "k__B; p__F; c__C; o__O; f__Lacto; g__Lactobacillus; s__iners",
    "D_0__B;D_1__F;D_2__C;D_3__O;D_4__Lacto;D_5__Lactobacillus",
    "B(100);F(100);C(99);O(99);Lachno(98);Lachno_unclassified(98);",
    "d__B; p__F; c__C; o__O; f__Rumino; g__uncultured",
]


@pytest.mark.parametrize("source", ["column", "map", "names"])
def test_rank_sums_taxa(load, source):
    table = pd.DataFrame({"s1": [1, 2, 4, 8], "s2": [0, 0, 1, 1]}, [*"abcd"])
    lineages = pd.Series(LINEAGES, table.index, name="Taxon")
    table = {"column": table.join(lineages), "map": table, "names": table.set_axis(LINEAGES)}[
        source
    ]
    mapping = lineages.to_csv(sep="\t") if source == "map" else None
    frame, _, _ = load(table.to_csv(sep="\t"), feature_map=mapping, rank="genus")
    expected = {"Lactobacillus": 3, "unclassified Lachno": 4, "unclassified Rumino": 8}
    assert frame.loc["s1"].to_dict() == expected


def test_rank_reads_a_biom_files_own_taxonomy_and_says_when_there_is_none(load):
    assert load("table.qza", rank="phylum")[0].to_dict("list") == {"B": [1, 34, 600]}
    with pytest.raises(InputError, match="--feature-map"):
        load(TSV, rank="genus")


@pytest.mark.parametrize(
    "top",
    [
        "ID\ts1\ts2\n#SampleID\tMetaphlan2_Analysis\tMetaphlan2_Analysis\n",
        "#mpa_vJan21\nclade_name\ts1\ts2\n",
    ],
    ids=["version 2", "version 4"],
)
def test_metaphlan_keeps_one_rank(load, top):
    genus = "k__B|p__P|c__C|o__O|f__F|g__G"
    clades = {
        "UNCLASSIFIED": 9,
        "k__B": 91,
        genus: 91,
        f"{genus}|s__G_a": 60,
        f"{genus}|s__G_b": 31,
    }
    text = top + "".join(
        f"{c}\t{v}\t{v}\n" for c, v in (clades | {f"{genus}|s__G_a|t__1": 60}).items()
    )
    assert load(text)[0].loc["s1"].to_dict() == {"s__G_a": 60, "s__G_b": 31}
    assert load(text, rank="genus")[0].loc["s2"].to_dict() == {"g__G": 91}


def test_a_store_with_a_feature_map_runs_on_the_mapped_values(sweep, tmp_path):
    matrix, samples = simulate()
    content = small_sweep(tmp_path, (matrix, samples))
    genes = pd.DataFrame({"id": matrix.columns, "symbol": [f"G{i // 2}" for i in range(16)]})
    genes.to_csv(tmp_path / "map.csv", index=False)
    content["datasets"]["study"]["feature_map"] = tmp_path / "map.csv"
    from_text = sweep(content).predictions
    write_dataset(
        load_dataset(tmp_path / "matrix.csv", [tmp_path / "samples.csv"])[0], tmp_path / "s.zarr"
    )
    content["datasets"]["study"] |= {"matrix": tmp_path / "s.zarr", "samples": []}
    assert_same_predictions(sweep(content, "stored").predictions, from_text)
