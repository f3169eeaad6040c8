"""Pieces of an HTML file that fetches nothing, and in which users' text stays text."""

from collections.abc import Iterable
from html import escape

import pandas as pd
from plotly.offline import get_plotlyjs

from maxent_core.plots.style import Figure
from maxent_core.reports.documents import is_numeric

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data: blob:;
 style-src 'unsafe-inline'; script-src 'unsafe-inline' 'unsafe-eval'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.5 system-ui, sans-serif; margin: 2rem auto; padding: 0 1rem; color: #1c2128 }
h1 { font-size: 1.6rem; line-height: 1.25 }
h2 { font-size: 1.2rem; margin-top: 2rem; border-bottom: 2px solid #0072b2 }
h3 { font-size: 1rem; margin-bottom: .3rem }
h1, h3, p, li, td, pre { overflow-wrap: anywhere }
table { border-collapse: collapse; margin-bottom: 1.2rem; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .5rem; font-size: 13px; border-bottom: 1px solid #ddd; vertical-align: top }
th { vertical-align: bottom }
th, td { text-align: left }
.number { text-align: right }
td.number, td.short { white-space: nowrap }
pre { white-space: pre-wrap; background: #f3f5f7; padding: .7rem; font-size: 13px }
figure { margin: 0 0 1rem }
figcaption { font-size: 14px; overflow-wrap: anywhere }
.pair { display: grid; grid-template-columns: repeat(auto-fill, minmax(300px, 1fr)); gap: 0 1rem }
.pair figure { min-width: 0 }
figure, p, tr, pre, .pair { break-inside: avoid }
h2, h3, h2 + p:not(:has(+ h2)) { break-after: avoid }
@page { margin: 14mm 12mm }
@media print { body { margin: 0 auto; padding: 0 } .modebar { display: none !important } }
</style>"""
_SAVE_AS_SVG = {
    "displaylogo": False,
    "modeBarButtons": [["toImage", "resetScale2d"]],
    "toImageButtonOptions": {"format": "svg", "filename": "figure"},
}
_SHORT = 20


def page(title: str, parts: Iterable[str], width: str) -> str:
    head = f"{_HEAD}\n<title>{escape(title)}</title><script>{get_plotlyjs()}</script>"
    return "\n".join([head, f'<body style="max-width: {width}">', tag("h1", title), *parts])


def tag(name: str, text: object) -> str:
    return f"<{name}>{escape(str(text))}</{name}>"


def bullets(texts: Iterable[str]) -> str:
    return f"<ul>{''.join(tag('li', text) for text in texts)}</ul>"


def figure(drawn: Figure, caption: str = "") -> str:
    markup = drawn.to_html(full_html=False, include_plotlyjs=False, config=_SAVE_AS_SVG)
    return f"<figure>{markup}{tag('figcaption', caption) if caption else ''}</figure>"


def side_by_side(figures: Iterable[Figure]) -> str:
    drawn = list(map(figure, figures))
    pairs = ("".join(drawn[start : start + 2]) for start in range(0, len(drawn), 2))
    return "\n".join(f'<div class="pair">{pair}</div>' for pair in pairs)


def table(frame: pd.DataFrame, caption: str = "") -> str:
    columns = [list(map(str, cells)) for _, cells in frame.items()]
    kinds = [
        "number" if is_numeric(cells) else "short" if max(map(len, ["", *cells])) <= _SHORT else ""
        for cells in columns
    ]

    def row(name: str, cells: Iterable[object]) -> str:
        pairs = zip(kinds, cells, strict=True)
        own = (f'<{name} class="{kind}">{escape(str(cell))}</{name}>' for kind, cell in pairs)
        return f"<tr>{''.join(own)}</tr>"

    body = "\n".join(row("td", cells) for cells in zip(*columns, strict=True))
    heading = tag("h3", caption) if caption else ""
    return f"{heading}<table><thead>{row('th', frame.columns)}</thead><tbody>{body}</tbody></table>"
