"""The sample columns that could explain a score without any biology."""

import re
from collections import Counter

import numpy as np

from ...storage.errors import within
from ..sweeps.schema import DatasetSpec
from .sample_table import SampleTable, unified

TECHNICAL = re.compile(
    r"\b(plate|batch|cent(er|re)|site|run|study|cohort|lane|flow ?cell|platform|kit|instrument)"
    r"(ids?|no|nr|num|number|name|date)?\b"
)
# These share a word with technical columns, but describe the patient.
BIOLOGICAL = re.compile(
    r"\b(tumou?r|primary|anatomic\w*|body|metasta\w+|icd|condition|group|arm)\b"
)
SAMPLE_TYPE = re.compile(r"(sample|specimen|tissue|biospecimen) ?(type|class|status)")
TCGA_SAMPLE = re.compile(r"TCGA[-._]\w\w[-._]\w{4}[-._](\d\d)", re.I)
NORMAL = re.compile(r"normal|adjacent|^(stn|nat|bdn|nt)$", re.I)


def read_confounders(
    spec: DatasetSpec, table: SampleTable, rows: np.ndarray, label_columns: set[str]
) -> dict[str, np.ndarray]:
    """Give the batch, the cohort, the listed columns and those with a technical name."""
    with within("confounders"):
        named = [table.spelling(n) for n in (spec.batch, spec.cohort, *spec.confounders) if n]
    columns = {name: table.column(name)[rows] for name in named}
    for name, values in table.annotations.items():
        is_technical = TECHNICAL.search(_words(name)) and not BIOLOGICAL.search(_words(name))
        if is_technical and name not in {*label_columns, *named}:
            found = unified(values[rows])
            columns |= {name: found} if 1 < len(set(found)) < len(rows) else {}
    return columns


def mixed_sample_types(
    table: SampleTable, rows: np.ndarray, labels: np.ndarray, label_columns: set[str]
) -> list[str]:
    """Point out a label that covers, say, both tumours and their adjacent normals."""
    sources = {
        f"the column {name}": unified(values[rows])
        for name, values in table.annotations.items()
        if SAMPLE_TYPE.fullmatch(_words(name)) and name not in label_columns
    }
    codes = [match[1] if (match := TCGA_SAMPLE.match(name)) else "" for name in table.ids[rows]]
    kinds = [code and ("tumour" if code < "10" else "normal") for code in codes]
    sources["the TCGA barcodes"] = np.array(kinds, object)
    for source, types in sources.items():
        by_class = (Counter(filter(None, types[labels == label])) for label in np.unique(labels))
        if any(len(sizes) > 1 for sizes in by_class):
            listed = ", ".join(
                f"{n:,} {name}" + " (normal tissue)" * bool(NORMAL.search(name) and name.isupper())
                for name, n in Counter(filter(None, types)).most_common(5)
            )
            return [
                f"Different sample types share a label, going by {source}: {listed}. To classify "
                "one type, choose it with where."
            ]
    return []


def _words(name: str) -> str:
    """`studyID`, `Plate2` and `first_center` become separate lower-case words."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()
