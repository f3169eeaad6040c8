"""An analysis as CSV, Markdown or LaTeX, in which users' text stays text."""

import re
from collections.abc import Sequence

import pandas as pd

from maxent_core.base import spreadsheet
from maxent_core.experiments.analysis import PENDING, Analysis

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"},
    **{"σ": r"$\sigma$", "²": "$^2$", "∞": r"$\infty$", "±": r"$\pm$", "†": r"$\dagger$"},
    **{"↓": r"$\downarrow$", "°": r"$^\circ$"},
    **{"δ": r"$\delta$", "η": r"$\eta$", "α": r"$\alpha$", "×": r"$\times$", "…": r"\ldots{}"},
}


# The whole part of a number; then its decimals, and any spread, marks or second number.
_NUMBER_FIRST = re.compile(r"([+-]?\d[\d,]*|∞)((?:[\W\d]|to)*)")


def _rows(table: pd.DataFrame) -> list[list[str]]:
    return [[" ".join(str(cell).split()) for cell in row] for row in (table.columns, *table.values)]


def is_numeric(cells: Sequence[str]) -> bool:
    """Whether a column's cells begin with a number, leaving aside those that stand for none."""
    filled = [cell for cell in cells if cell not in ("", "–", "-", PENDING)]
    return bool(filled) and all(map(_NUMBER_FIRST.fullmatch, filled))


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


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in text)


def _aligned(cells: Sequence[str]) -> list[str]:
    """For a column that is set flush right: padded unseen, so that the decimal points line up."""

    def shape(text: str) -> str:
        return re.sub(r"\d", "0", text)

    parts = [m.groups() if (m := _NUMBER_FIRST.fullmatch(cell)) else (cell, "") for cell in cells]
    longest = max((shape(rest) for _, rest in parts), key=len)

    def padded(whole: str, rest: str) -> str:
        alike = max(n for n in range(len(rest) + 1) if longest.startswith(shape(rest[:n])))
        own, missing = _latex(rest[alike:]), _latex(longest[alike:]) if whole else ""
        extras = (("rlap", own), ("phantom", missing))
        return _latex(whole + rest[:alike]) + "".join(rf"\{how}{{{x}}}" for how, x in extras if x)

    return [padded(*own) for own in parts]


def to_latex(analysis: Analysis) -> str:
    """Plain LaTeX, which needs no package."""

    def literal(text: str) -> str:
        return _latex(" ".join(text.split()))

    lines = []
    for caption, table in analysis.tables.items():
        sides, columns = "", []
        for name, *cells in zip(*_rows(table), strict=True):
            sides += "r" if is_numeric(cells) else "l"
            columns.append(
                [_latex(name), *(_aligned(cells) if is_numeric(cells) else map(_latex, cells))]
            )
        header, *body = (" & ".join(row) + r" \\" for row in zip(*columns, strict=True))
        lines += [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{literal(analysis.heading)}. {literal(caption)}}}",
        ]
        lines += [
            rf"\begin{{tabular}}{{{sides}}}",
            r"\hline",
            header,
            r"\hline",
            *body,
        ]
        lines += [r"\hline", r"\end{tabular}", r"\end{table}", ""]
    return "\n".join([*lines, *map(literal, analysis.sentences)]) + "\n"


# By file suffix.
WRITERS = {"csv": to_csv, "md": to_markdown, "tex": to_latex}
