"""The blocks of a report, and the one offline HTML file that holds them."""

import base64
import io
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from jinja2 import Environment, FileSystemLoader
from matplotlib.figure import Figure as Canvas

from ...storage.atomic import atomically
from ...storage.names import numbered
from ..results.verdict import Verdict
from .drawing import STYLE
from .text_tables import as_text

MAX_ROWS, SHOWN_ROWS = 600, 15
DPI = 200
WRITTEN = ".written"  # lists the figure files that are ours to remove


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


def sections(**blocks: Iterable[Block]) -> list[Section]:
    """By title, with underscores for spaces. Those with nothing to show are left out."""
    found = (Section(title.replace("_", " "), list(own)) for title, own in blocks.items())
    return [section for section in found if section.blocks]


def write_page(path: Path, title: str, chapters: Sequence[Chapter]) -> None:
    named = [
        (
            re.sub(r"[^a-z0-9_]+", "-", f"{chapter.prefix} {block.name}".lower()).strip("-")[-120:],
            block,
        )
        for chapter in chapters
        for section in chapter.sections
        for block in section.blocks
        if isinstance(block, Figure)
    ]
    files = [re.sub(r" \((\d+)\)$", r"-\1", name) for name in numbered(name for name, _ in named)]
    folder = path.parent / "figures"
    pictures = {
        id(figure): (file, _save(figure, folder / file))
        for file, (_, figure) in zip(files, named, strict=True)
    }
    _remove_outdated(folder, files)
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


def _save(figure: Figure, stem: Path) -> str:
    """Write SVG and PNG, and give the SVG in base 64."""
    svg, png = io.BytesIO(), io.BytesIO()
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG still holds the text
        canvas = figure.draw()
        canvas.savefig(svg, format="svg", dpi=DPI, metadata={"Date": None, "Creator": None})
        canvas.set_layout_engine(None)
        canvas.savefig(png, format="png", dpi=DPI, pil_kwargs={"compress_level": 1})
    for suffix, content in ((".svg", svg), (".png", png)):
        with atomically(stem.with_suffix(suffix)) as scratch:
            scratch.write_bytes(content.getvalue())
    return base64.b64encode(svg.getvalue()).decode()


def _remove_outdated(folder: Path, files: list[str]) -> None:
    index = folder / WRITTEN
    outdated = set(index.read_text().split()) - set(files) if index.exists() else set()
    for path in folder.glob("*"):
        if path.stem in outdated and path.suffix in (".svg", ".png"):
            path.unlink()
    with atomically(index) as scratch:
        scratch.write_text("\n".join(files))


def _cells(table: pd.DataFrame) -> list[list[tuple[str, Any]]]:
    """Give each cell's text, and if it is in a column of numbers, what it sorts by."""
    table = table.head(MAX_ROWS)
    numbers = table.select_dtypes("number").astype(float)
    columns = [
        zip(text, numbers[name] if name in numbers else [None] * len(table), strict=True)
        for name, text in as_text(table).items()
    ]
    return [list(row) for row in zip(*columns, strict=True)]
