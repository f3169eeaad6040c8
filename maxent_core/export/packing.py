"""A scorer's source and a model's description, as one file. Users' text enters only as JSON."""

import json
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import regex

from maxent_core.export.description import describe_model
from maxent_core.export.inlining import standalone_source
from maxent_core.model import Model
from maxent_core.reading.kinds import UNSPACED_SCRIPTS

_MODULE_OPENING = """\
// A maximum-entropy classifier from MaxEnt Lab, for Node.js and browsers. It needs nothing else.
//
//   import { predict } from "./model.mjs";
//   predict("a text", { reasons: 3 });         // or a row: { age: 39, job: "clerk" }
//   // { label, probabilities, abstain, reasons: [{ term, score }] }
"""


def standalone_predictor(model: Model) -> str:
    """Return a Python file that needs only the standard library."""
    described = _compact_json(describe_model(model))
    source = standalone_source("maxent_core.export.predictor")
    empty = "_CHARACTERS: dict[str, str] = "
    source = source.replace(f"{empty}{{}}", f"{empty}{_character_classes()!a}")
    return source.replace('_DESCRIPTION = ""', f"_DESCRIPTION = {described!a}")


def standalone_module(model: Model) -> str:
    """Return an ES module with no dependency."""
    # Engines parse JSON in a string faster than the same values as code.
    described = script_json(_compact_json(describe_model(model)))
    return (
        f"{_MODULE_OPENING}\n{scorer_source()}\n"
        "export const { classes, columns, predict, explain } = createScorer(\n"
        f"  JSON.parse({described}),\n);\n"
    )


@cache
def scorer_source() -> str:
    """Return the JavaScript scorer as one module without a model. It exports `createScorer`."""
    sources = (
        (files(__package__) / f"{name}.mjs").read_text("utf-8")
        for name in ("cells", "words", "scorer")
    )
    return joined_modules(sources)


def joined_modules(sources: Iterable[str]) -> str:
    """Return ES modules that import only each other as one. Only `createScorer` stays exported."""
    imports = r"^import [^;]*;\n|^/\*\* @import .*\n|^export (?!function createScorer)"
    return re.sub(imports, "", "\n".join(sources), flags=re.MULTILINE)


def script_json(value: Any) -> str:
    """Return JSON that can stand as it is in JavaScript, and in a page's script element."""
    return _compact_json(value).replace("<", r"\u003c")


def _compact_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


@cache
def _character_classes() -> dict[str, str]:
    """Spelled out as ranges, because `re` knows no Unicode properties."""
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    properties = {
        "unspaced": f"[{UNSPACED_SCRIPTS}]+",
        "mark": r"\p{M}+",
        "word": rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED_SCRIPTS}]]+",
    }
    return {
        name: "".join(
            f"{re.escape(run[0])}-{re.escape(run[-1])}"
            for run in regex.findall(pattern, everything)
        )
        for name, pattern in properties.items()
    }
