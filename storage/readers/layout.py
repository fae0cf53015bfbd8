"""Where a table's header is, and which of its rows and columns are not measurements."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..names import is_missing
from .text import Record

NUMBER = re.compile(r"\s*[+-]?((\d[\d,.\s]*|[.,]\d+)(e[+-]?\d+)?|inf(inity)?)\s*", re.I)
# These are matched against a heading in lower case, with only its letters and digits.
ID = re.compile(
    r"|(sample|patient|subject|gene|probe|probeset|feature|otu|asv|transcript|target|row)s?"
    r"(id|name|number|no)?s?|.{3,}ids?(?<!acid)(?<!ipid)(?<!oid)(?<!amid)|id|idref|name"
    r"|entrez.*|hugosymbol|(gene)?symbol"
)
OF_A_FEATURE = re.compile(
    r"chr|chrom|chromosome|start|end|stop|strand|(gene|effective|transcript)?length|width|cytoband"
    r"|(gene)?(description|biotype|type)|taxonomy|taxon|(consensus)?lineage|confidence|sequence"
    r"|kingdom|domain|phylum|order|family|genus|species"
)
OF_A_SAMPLE = re.compile(
    r"(class)?labels?|class|target|outcome|y|group|status|diagnosis|disease|condition|phenotype"
    r"|subtype|batch|plate|cohort|study|age|sex|gender|stage|grade"
)
ROW_NUMBER = re.compile(r"|unnamed0|index|indexlevel0|row|rownum(ber)?|no|nr|n|x|x1|v1|sno")


def plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def find_header(path: Path, head: list[Record]) -> tuple[int, list[str]]:
    """Give the header's line and names. Titles and comments fill far fewer fields than data."""
    if len(head) < 2:
        raise InputError(f"{path} holds no data. It needs a header line and at least one row.")
    rows = [fields for _, fields in head]
    filled = [sum(bool(field.strip()) for field in row) for row in rows]
    usual = sorted(filled)[len(filled) // 2]
    width = Counter(len(row) for row in reversed(rows)).most_common(1)[0][0]

    def is_header(position: int) -> bool:
        row = rows[position]
        is_comment = row[0].startswith("#") and len(row) != width
        return filled[position] + (not row[0].strip()) > usual / 2 and not is_comment

    start = next(filter(is_header, range(len(rows) - 1)), 0)
    header, body = [name.strip() for name in rows[start]], rows[start + 1 :]
    longer = [row for row in body if len(row) == len(header) + 1]
    if len(longer) > len(body) / 2 and any(row[-1] for row in longer):
        header.insert(0, "")  # R's write.table gives the row names no heading
    return head[start][0], header


def of_width(path: Path, records: Iterable[Record], width: int) -> Iterator[Record]:
    for line, fields in records:
        if len(fields) < width and fields[0].startswith("#"):
            continue
        if len(fields) < width or any(field.strip() for field in fields[width:]):
            raise InputError(
                f"{path}, line {line}: {len(fields):,} fields where the header has {width:,}. "
                "The file may be cut short, or hold a note or a stray separator there."
            )
        yield line, fields[:width]


@dataclass(frozen=True)
class Layout:
    text: list[int]  # the annotation columns; the first names the rows, if `has_ids`
    numbers: list[int]
    text_rows: int  # annotation rows below the header
    has_ids: bool = True


def find_layout(header: list[str], rows: list[list[str]]) -> Layout:
    """Judge by the first rows. A stray word among numbers is then an error, not an annotation."""
    text_rows = 0
    while text_rows < len(rows) - 1 and _is_text(rows[text_rows][1:], 0.9):
        text_rows += 1
    if _is_text(rows[text_rows][1:], 0.9):
        text_rows = 0
    columns = list(zip(*rows[text_rows:], strict=True))
    names = [plain(name) for name in header]
    wordy = [i for i, column in enumerate(columns) if _is_text(column)]
    counters = [i for i in range(min(2, len(names))) if _counts_rows(names[i], columns[i])]
    # A gene may be called AID or START, but no gene sits in the margins by that name.
    margins = {*range(8), *range(len(names) - 8, len(names))}
    named = [
        i
        for i, name in enumerate(names)
        if (name and i < 3 and ID.fullmatch(name) and not _has_fractions(columns[i]))
        or (i in margins and OF_A_FEATURE.fullmatch(name))
        or (OF_A_SAMPLE.fullmatch(name) and (name != "y" or header[i] == "y"))
    ]
    candidates = [
        *(i for i in wordy if i == 0),
        *(i for i in range(1) if ID.fullmatch(names[i]) and i not in counters),
        *(i for i in wordy if _is_unique(columns[i]) or (names[i] and ID.fullmatch(names[i]))),
        *(i for i in named if ID.fullmatch(names[i])),
        *(i for i in range(1) if _is_unique(columns[i]) and not _has_fractions(columns[i])),
    ]
    ids = [i for i in candidates if _is_unique(columns[i]) or not OF_A_SAMPLE.fullmatch(names[i])]
    text = list(dict.fromkeys([*ids[:1], *sorted({*wordy, *named} - {*counters}), *counters]))
    empty = {i for i, name in enumerate(header) if not name and not any(map(str.strip, columns[i]))}
    numbers = sorted(set(range(len(header))) - {*text} - empty)
    return Layout(text, numbers, text_rows, has_ids=bool(ids))


def _is_text(fields: Iterable[str], share: float = 0.5) -> bool:
    words = total = 0
    for field in fields:
        if not is_missing(field):
            total += 1
            words += not NUMBER.fullmatch(field)
            if total == 9 and not words:  # enough to tell, in a file of 60,000 columns
                break
    return words > share * total


def _is_unique(column: tuple[str, ...]) -> bool:
    return len(set(column)) == len(column)


def _has_fractions(column: tuple[str, ...]) -> bool:
    return any(re.fullmatch(r"\s*-?\d*[.,]\d*[1-9]\d*(e.*)?\s*", field) for field in column)


def _counts_rows(name: str, column: tuple[str, ...]) -> bool:
    counts = ([str(start + i) for i in range(len(column))] for start in (0, 1))
    is_count = [field.strip() for field in column] in counts
    return is_count and (bool(ROW_NUMBER.fullmatch(name)) or len(column) >= 10)
