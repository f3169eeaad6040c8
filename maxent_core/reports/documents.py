"""An analysis as CSV, Markdown or LaTeX, in which users' text stays text."""

import re

import pandas as pd

from maxent_core.base import spreadsheet
from maxent_core.experiments.analysis import Analysis

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"},
    **{"σ": r"$\sigma$", "²": "$^2$", "∞": r"$\infty$", "±": r"$\pm$", "†": r"$\dagger$"},
    **{"↓": r"$\downarrow$", "°": r"$^\circ$"},
    **{"δ": r"$\delta$", "η": r"$\eta$", "α": r"$\alpha$", "×": r"$\times$", "…": r"\ldots{}"},
}


def _rows(table: pd.DataFrame) -> list[list[str]]:
    return [[" ".join(str(cell).split()) for cell in row] for row in (table.columns, *table.values)]


def to_csv(analysis: Analysis) -> str:
    """The numbers, unrounded, a row per result."""
    records = pd.json_normalize(analysis.records)
    if analysis.unfinished:
        records["unfinished"] = analysis.unfinished
    return spreadsheet.to_csv(records) if len(records) else ""


def to_markdown(analysis: Analysis) -> str:
    def literal(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|$~#&!:@])", r"\\\1", " ".join(text.split()))

    parts = [f"## {literal(analysis.heading)}"]
    for caption, table in analysis.tables.items():
        header, *body = ([literal(cell) for cell in row] for row in _rows(table))
        lines = (f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))
        parts += [f"**{literal(caption)}**", "\n".join(lines)]
    return "\n\n".join([*parts, *map(literal, analysis.sentences)]) + "\n"


def to_latex(analysis: Analysis) -> str:
    """Plain LaTeX, which needs no package."""

    def literal(text: str) -> str:
        return "".join(_LATEX.get(character, character) for character in " ".join(text.split()))

    lines = []
    for caption, table in analysis.tables.items():
        header, *body = (" & ".join(map(literal, row)) + r" \\" for row in _rows(table))
        lines += [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{literal(analysis.heading)}. {literal(caption)}}}",
        ]
        lines += [
            rf"\begin{{tabular}}{{{'l' * table.shape[1]}}}",
            r"\hline",
            header,
            r"\hline",
            *body,
        ]
        lines += [r"\hline", r"\end{tabular}", r"\end{table}", ""]
    return "\n".join([*lines, *map(literal, analysis.sentences)]) + "\n"
