"""A report's figures as SVG and PNG files."""

import io
import re
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from ...storage.atomic import atomically
from ...storage.names import numbered
from .drawing import STYLE

DPI, SUFFIXES = 200, (".svg", ".png")


def file_stems(names: Iterable[str]) -> list[str]:
    plain = (re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")[-120:] for name in names)
    return [re.sub(r" \((\d+)\)$", r"-\1", name) for name in numbered(plain)]


class FigureFiles:
    """An index says which files are ours to remove, and what each was drawn from."""

    def __init__(self, folder: Path, redraw: bool) -> None:
        self.folder, self.index, self.redraw = folder, folder / ".written", redraw
        lines = self.index.read_text().splitlines() if self.index.exists() else []
        self.earlier = {stem: source for stem, _, source in (s.partition(" ") for s in lines)}
        self.written: dict[str, str] = {}
        self._write_index(dict.fromkeys(self.earlier, ""))  # in case drawing is interrupted

    def save(self, stem: str, draw: Callable[[], Figure], source: str) -> bytes:
        """Give the SVG. Drawing takes most of a report's time, so what is current is kept."""
        paths = [self.folder / f"{stem}{suffix}" for suffix in SUFFIXES]
        if self.redraw or self.earlier.get(stem) != source or not all(map(Path.exists, paths)):
            for path, content in zip(paths, _drawn(draw), strict=True):
                with atomically(path) as scratch:
                    scratch.write_bytes(content)
        self.written[stem] = source
        return paths[0].read_bytes()

    def remove_others(self) -> None:
        for path in self.folder.glob("*"):
            if path.stem in self.earlier.keys() - self.written and path.suffix in SUFFIXES:
                path.unlink()
        self._write_index(self.written)

    def _write_index(self, sources: dict[str, str]) -> None:
        with atomically(self.index) as scratch:
            scratch.write_text("\n".join(map(" ".join, sources.items())))


def _drawn(draw: Callable[[], Figure]) -> tuple[bytes, bytes]:
    svg, png = io.BytesIO(), io.BytesIO()
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG still holds the text
        figure = draw()
        figure.savefig(svg, format="svg", dpi=DPI, metadata={"Date": None, "Creator": None})
        figure.set_layout_engine(None)
        figure.savefig(png, format="png", dpi=DPI, pil_kwargs={"compress_level": 1})
    return svg.getvalue(), png.getvalue()
