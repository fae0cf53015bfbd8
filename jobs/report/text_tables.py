"""Tables as people read them: rounded, and as Markdown or LaTeX."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...storage.atomic import atomically

LATEX = str.maketrans(
    {c: f"\\{c}" for c in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {c: f"{{{c}}}" for c in "[]*"}  # at the start of a row, these would join the \\ before it
)
P_VALUE = re.compile(r"\bp\b|FDR")


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    def text(value: Any, is_p: bool) -> str:
        if pd.isna(value):
            return ""
        if isinstance(value, bool | np.bool_):
            return "yes" if value else "no"
        if isinstance(value, float):
            if is_p and value < 0.001:
                return f"{value:.0e}" if value > 1e-16 else "<1e-16"
            return f"{value:,.1f}" if abs(value) >= 100 else f"{round(value, 3) + 0:.3f}"
        return " ".join(str(value).split())

    return pd.DataFrame(
        {
            name: [text(value, bool(P_VALUE.search(str(name)))) for value in column.astype(object)]
            for name, column in table.items()
        }
    )


def write_markdown_and_latex(table: pd.DataFrame, stem: Path) -> None:
    rows = [list(map(str, table)), *as_text(table).to_numpy().tolist()]
    numeric = [name in table.select_dtypes("number") for name in table]
    markdown = [[re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", cell) for cell in row] for row in rows]
    markdown.insert(1, ["--:" if right else "---" for right in numeric])
    header, *body = (" & ".join(cell.translate(LATEX) for cell in row) + r" \\" for row in rows)
    columns = "".join("r" if right else "l" for right in numeric)
    latex = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *body, r"\hline"]
    files = {
        ".md": [f"| {' | '.join(row)} |" for row in markdown],
        ".tex": [*latex, r"\end{tabular}"],
    }
    for suffix, lines in files.items():
        with atomically(stem.with_suffix(suffix)) as scratch:
            scratch.write_text("\n".join(lines) + "\n", "utf-8")
