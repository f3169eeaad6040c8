"""The screen's script and styles, and the whole screen as one HTML file that fetches nothing."""

from functools import cache
from html import escape
from importlib.resources import files

from maxent_core.export.packing import joined_modules, scorer_source, script_json
from maxent_core.whatif.screen import Fitter, WhatIf

_MODULES = ("drawing", "frames", "words", "curves", "regions", "training", "pins", "trial", "rows")
_OPENING = """<!doctype html><!-- A what-if page from MaxEnt Lab -->
<html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:;
 style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">"""


@cache
def screen_source() -> str:
    """Return the script as one module, which defines the class `WhatIfScreen`."""
    # The scorer has a scope of its own, so that its names can't clash with the screen's.
    scorer = scorer_source().replace("export function", "function")
    modules = joined_modules(_text(f"{name}.mjs") for name in (*_MODULES, "sliders", "screen"))
    return f"const createScorer = (() => {{\n{scorer}\nreturn createScorer;\n}})();\n{modules}"


def screen_styles() -> str:
    return _text("screen.css")


def page_html(what_if: WhatIf, fitter: Fitter, title: str, note: str = "") -> str:
    """Return the file. The user's text enters it only escaped, or as JSON."""
    content = script_json({"screen": what_if.screen, "frames": list(what_if.frames(fitter))})
    return f"""{_OPENING}
<title>{escape(title)}</title>
<style>{_text("page.css")}{screen_styles()}</style>
<header><h1>{escape(title)}</h1><p>{escape(note)}</p></header>
<main></main>
<footer>Made with MaxEnt Lab. Every stop of a slider is a real fit.</footer>
<script type="application/json" id="content">{content}</script>
<script type="module">{screen_source()}
const {{ screen, frames }} = JSON.parse(document.getElementById("content").textContent);
const shown = new WhatIfScreen(document.querySelector("main"));
shown.show(screen);
shown.receive(frames, true);
</script>
"""


def _text(name: str) -> str:
    return (files(__package__) / "browser" / name).read_text("utf-8")
