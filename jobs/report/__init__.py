"""report.html: what it holds, and in what order."""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from ...engine.keys import digest
from ..results.runs import Run
from ..results.saved_cells import Configuration
from ..results.scopes import Scope
from ..results.verdict import verdict
from . import audit, comparing, enrichment, explanation, features, rankings, survival, training
from .methods import methods
from .page import Chapter, Section, sections, write_page
from .samples import sample_maps
from .winner import in_detail

ANALYSES = {
    "audit": ("Audit", audit.blocks),
    "explain": ("Biomarkers", explanation.blocks),
    "enrich": ("Pathways", enrichment.blocks),
    "survival": ("Survival", survival.blocks),
}
MAX_DETAILED_SCOPES = 10


def write_report(run: Run, redraw: bool = True) -> Path:
    source = digest(run.manifest, *(cell.status for cell in run.cells))
    chapters = [
        replace(_chapter(run, scope, i < MAX_DETAILED_SCOPES), source=source)
        for i, scope in enumerate(run.scopes)
    ]
    for name, analysis in run.analyses.items():
        (title, blocks), about = ANALYSES[name], Configuration(*analysis.about["configuration"])
        section = Section(f"{about.name} on {about.dataset}", list(blocks(analysis)))
        saved = (run.folder.analyses / f"{name}.zip").read_bytes()
        chapters.append(Chapter(title, [section], source=sha256(saved).hexdigest()))
    about_the_run = sections(
        Methods=methods(run),
        Time=training.time_spent(run),
        Failures=training.failures(run),
        Notes=[run.manifest["notes"]],
    )
    comparing.write_for_papers(run)
    title = f"Classifying {', '.join(run.manifest['datasets'])}"
    chapters.append(Chapter("The run", about_the_run, source=source))
    write_page(run.folder.report, title, chapters, redraw)
    return run.folder.report


def _chapter(run: Run, scope: Scope, detailed: bool) -> Chapter:
    found = sections(Ranking=[comparing.ranking(run, scope)])
    if detailed:
        found = sections(
            Ranking=[*rankings.top_configurations(run, scope), *found[0].blocks],
            Confounders=comparing.confounders(run, scope),
            Across_validations=comparing.validations(run, scope),
            Models=comparing.differences(run, scope, "models"),
            Ablations=[
                *rankings.ablation_plot(run, scope),
                *rankings.top_k_plot(run, scope),
                *comparing.differences(run, scope, "ablations"),
            ],
            Zero_schemes=comparing.differences(run, scope, "zero_schemes"),
            Beyond_the_covariates=comparing.clinical(run, scope),
            Predictions=in_detail(run, scope),
            Samples=sample_maps(run, scope),
            Features=features.chosen_features(run, scope),
            Steps=features.through_the_steps(run, scope),
            Ensemble=training.learning(run, scope),
        )
    title = f"{scope.dataset}, {scope.validation}"
    return Chapter(title, found, title if len(run.scopes) > 1 else "", verdict(run, scope))
