"""One small matrix, written as each tool writes it."""

import bz2
import gzip
import json
import lzma
import zipfile

import anndata
import biom
import h5py
import numpy as np
import pandas as pd
from scipy import sparse

SAMPLES, GENES = ["s1", "s2", "s3"], ["g1", "g2"]
VALUES = np.array([[1.0, 0], [30, 4], [0, 600]])
FRAME = pd.DataFrame(VALUES, SAMPLES, GENES)
TSV = "gene\ts1\ts2\ts3\ng1\t1\t30\t0\ng2\t0\t4\t600\n"


def series(table=TSV, platform="GPL9"):
    rows = table.replace("gene", '"ID_REF"').replace("g1", '"g1"')
    return (
        '!Series_title\t"A study"\n\n!Sample_title\t"one"\t"two"\t"three"\n'
        '!Sample_geo_accession\t"s1"\t"s2"\t"s3"\n'
        '!Sample_characteristics_ch1\t"tissue: tumour"\t"age: 61"\t"tissue: normal"\n'
        '!Sample_characteristics_ch1\t"age: 50"\t""\t"age: 7: months"\n'
        f'!Sample_platform_id\t"{platform}"\t"{platform}"\t"{platform}"\n'
        f"!series_matrix_table_begin\n{rows}!series_matrix_table_end\n"
    )


TEXT = {
    "r.txt": TSV.replace("gene\t", ""),
    "xena.tsv": TSV.replace("gene", "sample"),
    "really_text.xls": TSV,
    "cbioportal.txt": "Hugo_Symbol\tEntrez_Gene_Id\ts1\ts2\ts3\n"
    "g1\t7\t1\t30\t0\ng2\t9\t0\t4\t600\n",
    "featurecounts.txt": '# Program:featureCounts; Command:"featureCounts" "-a"\n'
    "Geneid\tChr\tStart\tEnd\tStrand\tLength\ts1\ts2\ts3\n"
    "g1\t1\t5\t90\t-\t86\t1\t30\t0\ng2\t2\t7\t99\t+\t93\t0\t4\t600\n",
    "htseq.tsv": TSV + "__no_feature\t5\t5\t5\n",
    "biom.tsv": "# Constructed from biom file\n#OTU ID\ts1\ts2\ts3\ttaxonomy\n"
    "g1\t1\t30\t0\tk__A; p__B\ng2\t0\t4\t600\tk__A; p__C\n",
    "v2.gct": "#1.2\n2\t3\nNAME\tDescription\ts1\ts2\ts3\ng1\tna\t1\t30\t0\ng2\t7\t0\t4\t600\n",
    "v3.gct": "#1.3\n2\t3\t2\t1\nid\tx\ty\ts1\ts2\ts3\ndose\tna\tna\t5\t6\t7\n"
    "g1\t1\t1\t1\t30\t0\ng2\t2\t2\t0\t4\t600\n",
    "m.shared": "label\tGroup\tnumOtus\tg1\tg2\t\n0.03\ts1\t2\t1\t0\t\n0.03\ts2\t2\t30\t4\t\n"
    "0.03\ts3\t2\t0\t600\t\n0.05\ts1\t1\t1\t\n",
    "series_matrix.txt": series(),
}


def biom_table():
    lineages = [{"taxonomy": ["k__A", f"p__{name}"]} for name in "BB"]
    return biom.Table(VALUES.T, GENES, SAMPLES, observation_metadata=lineages)


def write_hdf5_biom(path):
    with h5py.File(path, "w") as file:
        biom_table().to_hdf5(file, "test")


def write_qza(path):
    write_hdf5_biom(inner := path.with_suffix(".inner"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("uuid/metadata.yaml", "type: FeatureTable[Frequency]")
        archive.write(inner, "uuid/data/feature-table.biom")


def write_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("m.tsv", TSV)


def write_excel(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(["Read me"]).to_excel(book, sheet_name="Notes", index=False, header=False)
        FRAME.T.to_excel(book, sheet_name="Data", startrow=2, startcol=1)
        book.sheets["Data"]["B1"] = "Table S1"


def h5ad(container):
    obs, var = pd.DataFrame({"kind": pd.Categorical([*"aba"])}, SAMPLES), pd.DataFrame(index=GENES)
    return lambda path: anndata.AnnData(container(VALUES), obs, var).write_h5ad(path)


def text(content, compress=bytes):
    return lambda path: path.write_bytes(compress(content.encode()))


BINARY = {
    "m.tsv.gz": text(TSV, gzip.compress),
    "m.tsv.bz2": text(TSV, bz2.compress),
    "m.tsv.xz": text(TSV, lzma.compress),
    "m.tsv.zip": write_zip,
    "m.xlsx": write_excel,
    "index.parquet": lambda path: FRAME.astype("f4").rename_axis("sample").to_parquet(path),
    "genes.parquet": lambda path: FRAME.T.astype(int).reset_index(names="gene").to_parquet(path),
    "dense.h5ad": h5ad(np.array),
    "csr.h5ad": h5ad(sparse.csr_matrix),
    "csc.h5ad": h5ad(sparse.csc_matrix),
    "json.biom": lambda path: path.write_text(json.dumps(json.loads(biom_table().to_json("test")))),
    "hdf5.biom": write_hdf5_biom,
    "table.qza": write_qza,
}
WRITERS = {name: text(content) for name, content in TEXT.items()} | BINARY
