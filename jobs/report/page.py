"""The blocks of a report, and the one offline HTML file that holds them."""

import base64
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader
from matplotlib.figure import Figure as Canvas

from ...storage.atomic import atomically
from ..results.verdict import Verdict
from .figure_files import FigureFiles, file_stems
from .text_tables import as_text

MAX_ROWS, SHOWN_ROWS = 600, 15


@dataclass
class Figure:
    name: str
    caption: str
    draw: Callable[[], Canvas]


@dataclass
class Table:
    caption: str
    rows: pd.DataFrame
    source: str = ""  # the file with all rows and columns


Block = str | list[str] | Figure | Table


@dataclass
class Section:
    title: str
    blocks: list[Block]


@dataclass
class Chapter:
    title: str
    sections: list[Section]
    prefix: str = ""  # of its figures' file names
    verdict: Verdict = field(default_factory=lambda: Verdict([], []))
    source: str = ""  # a digest of what its figures show


def sections(**blocks: Iterable[Block]) -> list[Section]:
    """By title, with underscores for spaces. Those with nothing to show are left out."""
    found = (Section(title.replace("_", " "), list(own)) for title, own in blocks.items())
    return [section for section in found if section.blocks]


def write_page(path: Path, title: str, chapters: Sequence[Chapter], redraw: bool = True) -> None:
    figures = [
        (chapter, block)
        for chapter in chapters
        for section in chapter.sections
        for block in section.blocks
        if isinstance(block, Figure)
    ]
    stems = file_stems(f"{chapter.prefix} {figure.name}" for chapter, figure in figures)
    files, pictures = FigureFiles(path.parent / "figures", redraw), {}
    for stem, (chapter, figure) in zip(stems, figures, strict=True):
        svg = files.save(stem, figure.draw, chapter.source)
        pictures[id(figure)] = stem, base64.b64encode(svg).decode()
    files.remove_others()
    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
    page = templates.get_template("page.html").render(
        title=title,
        chapters=chapters,
        picture=lambda figure: pictures[id(figure)],
        cells=_cells,
        limits=(SHOWN_ROWS, MAX_ROWS),
        version=version("omicsweep"),
    )
    with atomically(path) as scratch:
        scratch.write_text(page, "utf-8")


def _cells(table: pd.DataFrame) -> list[list[tuple[str, Any]]]:
    """Give each cell's text, and if it is in a column of numbers, what it sorts by."""
    table = table.head(MAX_ROWS)
    numbers = table.select_dtypes("number").astype(float)
    columns = [
        zip(text, numbers[name] if name in numbers else [None] * len(table), strict=True)
        for name, text in as_text(table).items()
    ]
    return [list(row) for row in zip(*columns, strict=True)]
