"""Analyses as files. The HTML report is one file that fetches nothing."""

from collections.abc import Callable, Sequence
from html import escape

from plotly.offline import get_plotlyjs

from maxent_core.experiments.analysis import Analysis
from maxent_core.plots.style import Figure
from maxent_core.reports import documents

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data: blob:;
 style-src 'unsafe-inline'; script-src 'unsafe-inline' 'unsafe-eval'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; margin-bottom: 1.5rem; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .8rem; text-align: left; border-bottom: 1px solid #ddd }
</style>"""


def to_html(data_name: str, sections: Sequence[tuple[Analysis, Figure]]) -> str:
    title = escape(f"MaxEnt Lab: {data_name}")
    parts = [_HEAD, f"<title>{title}</title><script>{get_plotlyjs()}</script><h1>{title}</h1>"]
    for analysis, figure in sections:
        parts.append(f"<h2>{escape(analysis.heading)}</h2>")
        parts += [f"<p>{escape(sentence)}</p>" for sentence in analysis.sentences]
        config = {"displayModeBar": False}
        parts.append(figure.to_html(full_html=False, include_plotlyjs=False, config=config))
        for caption, table in analysis.tables.items():
            parts.append(f"<h3>{escape(caption)}</h3>{table.to_html(index=False, border=0)}")
    return "\n".join(parts)


# By file suffix: a title, and a writer that takes the analysis, its figure and the data's name.
FORMATS: dict[str, tuple[str, Callable[[Analysis, Figure, str], str]]] = {
    "csv": ("CSV", lambda analysis, *_: documents.to_csv(analysis)),
    "md": ("Markdown", lambda analysis, *_: documents.to_markdown(analysis)),
    "tex": ("LaTeX", lambda analysis, *_: documents.to_latex(analysis)),
    "html": ("HTML report", lambda analysis, figure, name: to_html(name, [(analysis, figure)])),
}
