"""Write reference.md from the docstrings of the public interface. `make reference` runs this."""

import inspect
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from numpydoc.docscrape import NumpyDocString, Parameter

from maxent_core import MaxEntClassifier
from maxent_core.config import SETTINGS
from maxent_core.config.settings import python_type

PAGE = Path(__file__).with_name("reference.md")
PACKAGES = ("maxent_core", "maxent_core.explain", "maxent_core.plots")
_OPENING = """# Python reference

This page lists the public interface. Any other name or attribute is internal, and may change.
[The library's guide](python.md) shows these at work, and `help(name)` shows the same text as here.

<!-- Written from the docstrings by `make reference`. Edit those, not this page. -->"""
_LONGEST_SIGNATURE = 10


def exports(package: str) -> dict[str, Any]:
    module = import_module(package)
    found = {name: getattr(module, name) for name in sorted(module.__all__, key=str.lower)}
    return {name: value for name, value in found.items() if not inspect.ismodule(value)}


def parsed(documented: Any) -> NumpyDocString:
    return NumpyDocString(inspect.getdoc(documented) or "")


def methods(documented: Any) -> dict[str, Any]:
    """Those that its docstring lists. numpydoc takes a lone word for a type."""
    return {
        own.type or own.name: getattr(documented, own.type or own.name)
        for own in parsed(documented)["Methods"]
    }


def parameters(documented: Any) -> list[inspect.Parameter]:
    """Those that a user gives: none, for a class whose objects only the library makes."""
    if inspect.isclass(documented) and not parsed(documented)["Parameters"]:
        return []
    return [own for own in inspect.signature(documented).parameters.values() if own.name != "self"]


def page() -> str:
    parts = [_OPENING]
    for package in PACKAGES:
        parts += [f"From `{package}`:", _contents(package)]
    for package in PACKAGES:
        parts.append(f"## {package}")
        for name, documented in exports(package).items():
            parts += _section("###", name, documented)
    return "\n\n".join(parts) + "\n"


def _contents(package: str) -> str:
    rows = [
        (f"[`{name}`](#{name.lower()})", " ".join(parsed(documented)["Summary"]))
        for name, documented in exports(package).items()
    ]
    return _table(("Name", "What it is for"), rows)


def _section(level: str, name: str, documented: Any) -> Iterator[str]:
    doc = parsed(documented)
    yield f"{level} {name}"
    if not inspect.isclass(documented) or doc["Parameters"]:
        yield f"`{name}({_signature(documented)})`"
    yield from ("\n".join(doc[part]) for part in ("Summary", "Extended Summary") if doc[part])
    given = doc["Parameters"]
    if documented is MaxEntClassifier:
        given = [own for own in given if own.name not in SETTINGS or _takes_more(own)]
        yield "It takes every setting of [`Config`](#config). These are new, or take more values:"
    if given:
        yield _table(("Parameter", "Type", "Default", "Meaning"), list(map(_parameter, given)))
    if doc["Attributes"]:
        rows = [(f"`{own.name}`", own.type, " ".join(own.desc)) for own in doc["Attributes"]]
        yield _table(("Attribute", "Type", "Meaning"), rows)
    for own in doc["Returns"]:
        yield f"**Returns** {f'{own.name}: ' if own.name else ''}{own.type}. {' '.join(own.desc)}"
    if doc["Examples"]:
        yield "\n".join(["```pycon", *doc["Examples"], "```"])
    for method, own in methods(documented).items():
        yield from _section("####", f"{name}.{method}", own)


def _takes_more(parameter: Parameter) -> bool:
    return not parameter.type.startswith(f"{python_type(parameter.name)}, default=")


def _signature(documented: Any) -> str:
    if len(own := parameters(documented)) > _LONGEST_SIGNATURE:
        return "*, ..."
    bare = [each.replace(annotation=each.empty) for each in own]
    return str(inspect.Signature(bare))[1:-1]


def _parameter(parameter: Parameter) -> tuple[str, ...]:
    name, kind = (parameter.name, parameter.type) if parameter.name else (parameter.type, "")
    kind, _, default = kind.partition(", default=")
    return f"`{name}`", kind, default and f"`{default}`", " ".join(parameter.desc)


def _table(header: tuple[str, ...], rows: list[Any]) -> str:
    def cell(text: str) -> str:
        # Outside code, Markdown would take a star for emphasis.
        pieces = re.split(r"(`.*?`)", text.replace("|", r"\|"))
        return "".join(own if own.startswith("`") else own.replace("*", r"\*") for own in pieces)

    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
