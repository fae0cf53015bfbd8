"""Join sample tables to a matrix's samples."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from .errors import InputError, count, examples
from .locations import Location
from .matching import Match, best_match
from .readers import Table
from .readers.gct import BY_POSITION
from .readers.layout import ID, plain


def require_unique(ids: Sequence[str], path: Path) -> None:
    if repeated := [name for name, times in Counter(ids).items() if name and times > 1]:
        raise InputError(
            f"{path} has duplicate sample ids: {examples(repeated)}. Give each sample its own id."
        )


def id_columns(table: Table, id_column: str | None) -> Table:
    """The columns that may hold the ids: the one named, or else any."""
    return {
        n: c for n, c in table.items() if id_column and n.casefold() == id_column.casefold()
    } or table


def likeliest_ids(table: Table) -> list[str]:
    """The column to show when none matches."""
    return table[
        max(table, key=lambda name: (bool(ID.fullmatch(plain(name))), len(set(table[name]))))
    ]


def join_tables(
    ids: list[str],
    own: Table,
    tables: dict[Path, Table],
    matrix: Location,
    id_column: str | None,
    notes: list[str],
) -> Table:
    """Add each table's columns to the matrix's `own`. A later value replaces an earlier one."""
    joined = dict(own)
    direct = {path: _match(ids, table, path, id_column) for path, table in tables.items()}
    # A table of patients comes last, since it joins through a column that another one brings.
    for path in sorted(
        tables, key=lambda path: direct[path].size == 0 or _of_patients(tables[path])
    ):
        table = tables[path]
        linked = (_linked(name, joined[name], table) for name in table if name in joined)
        match = max([direct[path], *linked], key=lambda match: match.size)
        if not match.size:
            raise InputError(
                f"{matrix} and {path} have no sample ids in common that match one to one. The "
                f"matrix has {examples(ids)}; the table has {examples(likeliest_ids(table))}. "
                "Spell the ids alike in both."
            )
        require_unique(table[match.column], path)
        notes.append(_describe(path, match, ids, len(table[match.column])))
        for name, column in table.items():
            earlier = joined.get(name, [""] * len(ids))
            pairs = zip(match.rows, earlier, strict=True)
            joined[name] = [(column[row] if row >= 0 else "") or old for row, old in pairs]
    joined.pop(BY_POSITION, None)
    return joined


def _match(ids: list[str], table: Table, path: Path, id_column: str | None) -> Match:
    if BY_POSITION not in table:
        return best_match(ids, id_columns(table, id_column))
    if len(table[BY_POSITION]) != len(ids):
        raise InputError(f"{path} has {len(table[BY_POSITION])} labels for {len(ids)} samples.")
    return Match(BY_POSITION, list(range(len(ids))), "")


def _of_patients(table: Table) -> bool:
    return "PATIENT_ID" in table and "SAMPLE_ID" not in table


def _linked(name: str, values: list[str], table: Table) -> Match:
    """Match through a table's first column, or a patient id, that the samples already have."""
    is_key = name == next(iter(table)) or "patient" in name.lower()
    position = {value: row for row, value in enumerate(table[name]) if value and is_key}
    unique = len(position) == sum(map(bool, table[name]))
    is_by_patient = not any("sample" in other.lower() and "id" in other.lower() for other in table)
    usable = unique and (is_by_patient or name == next(iter(table)))
    return Match(name, [position.get(value, -1) if usable else -1 for value in values], "")


def _describe(path: Path, match: Match, ids: list[str], n_rows: int) -> str:
    note = f"{path.name}: {count(match.size, 'sample')} matched by {match.column!r}"
    if match.how:
        note += f", ignoring {match.how}"
    if absent := [name for name, row in zip(ids, match.rows, strict=True) if row < 0]:
        note += f"; {len(absent):,} of the matrix are not in it ({examples(absent)})"
    if unused := n_rows - len(set(match.rows) - {-1}):
        note += f"; {count(unused, 'row')} not in the matrix"
    return note + "."
