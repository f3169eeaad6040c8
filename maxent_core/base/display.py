"""How results show themselves: one line at a prompt, and a small card in a notebook."""

from collections.abc import Iterable, Iterator
from html import escape
from numbers import Integral, Real
from typing import TYPE_CHECKING, TypeAlias

from maxent_core.base.errors import counted

if TYPE_CHECKING:
    import pandas as pd

# A sentence, or a table.
Part: TypeAlias = "str | pd.DataFrame"

_MOST_ROWS = 12
_MOST_COLUMNS = 10
_LONGEST_CELL = 70
_LONGEST_OUTLINE = 200
# No colour of text or ground is set, so the notebook's own theme holds. The classes keep MathJax
# from reading users' dollar signs as formulas.
_CARD = (
    '<div class="tex2jax_ignore mathjax_ignore" style="border-left: 3px solid #3d94c9; '
    'padding: 2px 12px; max-width: 56em; overflow-x: auto">'
)


class Displayed:
    """A dataclass that derives from this needs `repr=False`."""

    def _outline(self) -> str:
        """The main facts, in a few words."""
        raise NotImplementedError

    def _details(self) -> Iterable[Part]:
        return ()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {_shortened(self._outline(), _LONGEST_OUTLINE)}>"

    def _repr_html_(self) -> str:
        outline = escape(_shortened(self._outline(), _LONGEST_OUTLINE))
        parts = [_paragraph(f"<b>{type(self).__name__}</b>: {outline}")]
        for part in self._details():
            parts += [_paragraph(escape(part))] if isinstance(part, str) else _table(part)
        return f"{_CARD}{''.join(parts)}</div>"


def _shortened(text: str, longest: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def _paragraph(markup: str) -> str:
    return f'<p style="margin: 6px 0; overflow-wrap: anywhere">{markup}</p>'


def _table(table: "pd.DataFrame") -> Iterator[str]:
    if table.empty:
        return
    shown = table.iloc[:_MOST_ROWS, :_MOST_COLUMNS]
    sides = ["right" if dtype.kind in "iuf" else "left" for dtype in shown.dtypes]

    def row(tag: str, cells: Iterable[object]) -> str:
        own = (
            f'<{tag} style="text-align: {side}; padding: 3px 10px">{escape(_text(cell))}</{tag}>'
            for side, cell in zip(sides, cells, strict=True)
        )
        return f"<tr>{''.join(own)}</tr>"

    body = "".join(row("td", cells) for cells in shown.itertuples(index=False, name=None))
    yield (
        '<table style="margin: 8px 0; table-layout: auto">'
        f"<thead>{row('th', shown.columns)}</thead><tbody>{body}</tbody></table>"
    )
    beyond = {"row": len(table) - len(shown), "column": table.shape[1] - shown.shape[1]}
    if hidden := [counted(count, f"more {noun}") for noun, count in beyond.items() if count]:
        yield _paragraph(f"<i>Not shown: {' and '.join(hidden)}.</i>")


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, Integral):
        return f"{cell:,}"
    if isinstance(cell, Real):
        return "" if cell != cell else f"{cell:,.3f}"
    return "" if cell is None else _shortened(str(cell), _LONGEST_CELL)
