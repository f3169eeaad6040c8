"""Analyses as files. The HTML report is one file that fetches nothing."""

from collections.abc import Callable, Sequence

from maxent_core.experiments.analysis import Analysis
from maxent_core.plots.style import Figure
from maxent_core.reports import documents, markup


def to_html(data_name: str, sections: Sequence[tuple[Analysis, Figure]]) -> str:
    parts = []
    for analysis, figure in sections:
        parts.append(markup.tag("h2", analysis.heading))
        parts += [markup.tag("p", sentence) for sentence in analysis.sentences]
        parts.append(markup.figure(figure))
        parts += [markup.table(table, caption) for caption, table in analysis.tables.items()]
    return markup.page(f"MaxEnt Lab: {data_name}", parts, "62rem")


# By file suffix: a title, and a writer that takes the analysis, its figure and the data's name.
FORMATS: dict[str, tuple[str, Callable[[Analysis, Figure, str], str]]] = {
    "csv": ("CSV", lambda analysis, *_: documents.to_csv(analysis)),
    "md": ("Markdown", lambda analysis, *_: documents.to_markdown(analysis)),
    "tex": ("LaTeX", lambda analysis, *_: documents.to_latex(analysis)),
    "html": ("HTML report", lambda analysis, figure, name: to_html(name, [(analysis, figure)])),
}
