"""`survival`: by a sample column, by predicted class, or by a run's biomarkers."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from ...engine.evidence.survival import Cox, Outcomes, kaplan_meier, log_rank
from ...storage.analyses import Analysis
from ...storage.dataset import require_unused
from ...storage.errors import InputError, count
from ...storage.importing import ImportOptions, load_dataset
from ...storage.locations import located
from ...storage.table_files import write_tables
from ..results.choosing import Choice, choose
from ..results.runs import open_run
from ..running.progress import Progress
from ..studies.groups import detect_groups
from ..studies.outcomes import read_events, read_times
from ..studies.sample_table import SampleTable
from .survival_markers import Patients, cox_table, marker_cox, predicted_classes
from .survival_terms import as_groups, covariate_terms, indicators

PathLike = str | os.PathLike[str]
PREDICTED, LEVEL = "predicted", 0.05


def survival(
    matrix: PathLike,
    out: PathLike,
    *,
    time: str,
    event: str,
    samples: Sequence[PathLike] = (),
    by: str | None = None,
    reference: str | None = None,
    covariates: Sequence[str] = (),
    run: PathLike | None = None,
    top: int = 10,
    reading: ImportOptions | None = None,
    overwrite: bool = False,
    quiet: bool = False,
    **choice: Unpack[Choice],
) -> Analysis:
    """Write tables, figures and a page to the folder `out`, and add to the report of `run`."""
    if not overwrite and (Path(out).is_file() or any(Path(out).glob("*"))):
        require_unused(Path(out), "Add --overwrite, or choose another folder.")
    if reference is not None and not by:
        raise InputError("--reference names a level of the column --by. Add that.")
    opened = open_run(run) if run else None
    chosen = choose(opened, choice) if opened else None
    dataset, notes = load_dataset(located(matrix), list(map(Path, samples)), reading)
    table, progress = SampleTable(dataset), Progress(quiet)
    everyone = Outcomes(read_times(table, time), read_events(table, event))
    columns = {table.spelling(name): table.column(name) for name in covariates}
    groups = np.full(len(table.ids), "all", object)
    if opened and chosen and by and by.lower() == PREDICTED:
        groups = predicted_classes(opened, chosen[1], table.ids)
    elif by:
        groups = table.column(by := table.spelling(by))
    rows = _usable_rows(table, everyone, [groups, *columns.values()], notes)
    progress.say(*notes)

    outcomes = everyone.take(rows)
    adjusted = [covariate_terms(name, values[rows]) for name, values in columns.items()]
    clinical = pd.concat([pd.DataFrame(index=range(len(rows))), *adjusted], axis=1)
    groups = as_groups(by or "", groups[rows])
    terms = pd.concat([indicators(by, groups, reference), clinical], axis=1) if by else clinical
    curves, by_group = kaplan_meier(outcomes, groups)
    tables = {"kaplan_meier": curves, "survival_groups": by_group}
    said = [f"{count(len(rows), 'patient')} with {count(int(outcomes.events.sum()), 'event')}."]
    if by:
        tables["log_rank"] = pd.DataFrame([test := {"by": by} | log_rank(outcomes, groups)])
        said.append(
            f"Log-rank test by {by}: chi-squared {test['statistic']:.3f} on {test['df']} degrees "
            f"of freedom, p = {test['p']:.2g}."
        )
    if terms.size:
        cox = Cox(outcomes, terms.to_numpy(float))
        tables["cox"] = cox_table(terms, cox)
        said += _about_cox(tables["cox"], cox.concordance(outcomes, terms.to_numpy(float)))
    if opened and chosen:
        progress.say(f"Fitting Cox models on the biomarkers of {chosen[1].name}.")
        patients = Patients(dataset, rows, table.ids[rows], outcomes, clinical)
        tables["cox_biomarkers"], tables["c_index"] = marker_cox(opened, *chosen, patients, top)
        said.append(_about_markers(tables["c_index"], top))
    found = Analysis({"said": said, "time": time, "by": by or ""}, tables)
    with opened.folder.locked() if opened else nullcontext():
        _write(found, Path(out), f"Survival in {Path(matrix).name}")
        if opened and chosen:
            opened.add_analysis("survival", chosen[1], *found)
    return found


def _usable_rows(
    table: SampleTable, outcomes: Outcomes, columns: list[np.ndarray], notes: list[str]
) -> np.ndarray:
    known = ~np.isnan(outcomes).any(axis=0) & (np.array(columns) != "").all(axis=0)
    if not known.all():
        notes.append(f"Left out {count(int((~known).sum()), 'sample')} with a value missing.")
    rows = np.flatnonzero(known)
    if outcomes.events[rows].sum() < 2:
        raise InputError("Fewer than two events are left, among the samples with no value missing.")
    rows = rows[np.argsort(table.ids[rows])]
    source, patients = detect_groups(table, rows)
    repeats = pd.Series(patients).duplicated().to_numpy() & (patients != "")
    if repeats.any():
        notes.append(
            f"Each {source} counts once, by the first sample in order of id: left out "
            f"{count(int(repeats.sum()), 'other')}."
        )
    return rows[~repeats]


def _about_cox(table: pd.DataFrame, concordance: float) -> list[str]:
    varying = table.loc[table["proportional_p"] < LEVEL / len(table), "term"]
    check = "No term clearly breaks the assumption of proportional hazards."
    if len(varying):
        check = (
            f"Hazards are not proportional for {', '.join(varying)}: read those ratios as averages "
            "over time."
        )
    return [f"The Cox model's concordance on these same patients is {concordance:.3f}.", check]


def _about_markers(folds: pd.DataFrame, top: int) -> str:
    means = folds.filter(like="c_index").mean()
    line = f"The top {top} biomarkers have a cross-validated C-index of {means['c_index']:.3f}"
    if "c_index_both" in means:
        line += ", the covariates {c_index_covariates:.3f}, both {c_index_both:.3f}".format(**means)
    return f"{line}; 0.5 is chance."


def _write(found: Analysis, out: Path, title: str) -> None:
    from ..report import survival as section
    from ..report.page import Chapter, Section, write_page

    for name in section.TABLES - found.tables.keys():
        (out / f"{name}.csv").unlink(missing_ok=True)  # of the analysis that this one replaces
    write_tables(found.tables, out)
    chapter = Chapter("Survival", [Section("Results", list(section.blocks(found)))])
    write_page(out / "report.html", title, [chapter])
