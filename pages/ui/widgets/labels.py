"""What the controls are called, and how a page words a cure that the command spells as a flag."""

import re
from collections.abc import Iterable

from maxent_core.base.errors import Cure, InputError
from maxent_core.config import SETTINGS

DATA_LABELS = {
    **dict.fromkeys(("label", "text", "number", "category", "ignore"), "What each column is for"),
    "dev": "Separate dev file",
    "test": "Separate test file",
    "group": "Keep groups together",
    "where": "Keep only the rows where",
    "shots": "Training rows per class",
    "format": "Format",
    "encoding": "Encoding",
    "sheet": "Sheet",
    "records": "List of records",
    "separator": "Separator",
    "quote": "Quotation mark",
    "skip_rows": "Rows above the table",
    "header": "First row is a header",
    "header_rows": "Rows in the header",
    "decimal": "Decimal mark",
    "date_order": "Order of dates",
    "multi_label": "Rows with several labels",
    "merge_labels": "Merge labels that differ in case",
}
VALUE_WORDS = {
    ("multi_label", "first"): "keep the first label",
    ("multi_label", "drop"): "drop those rows",
    ("decimal", "point"): "point, as in 1.5",
    ("decimal", "comma"): "comma, as in 1,5",
    ("date_order", "dmy"): "day first",
    ("date_order", "mdy"): "month first",
}
LABELS = {
    **DATA_LABELS,
    **{name: setting.label for name, setting in SETTINGS.items()},
    "preset": "Preset",
    "oracle": "Oracle",
    "setting": "Settings to compare",
    "sweep": "Vary",
    "folds": "Folds",
    "per_class": "Examples per class",
    "metric": "Best at",
    "budget": "Seconds at most",
}
# A notice is stored as text, with its cures in brackets at the end of a sentence.
_FLAGS = re.compile(r" \((--[a-z][^()]*)\)(?=[.,]( |$))")


def _cure(flag: str) -> Cure:
    spelled, _, value = flag.removeprefix("--").partition(" ")
    name = spelled.replace("-", "_")
    return (
        Cure(name.removeprefix("no_"), "off")
        if name.startswith("no_")
        else Cure(name, value or None)
    )


def _cures(flags: re.Match[str]) -> list[Cure]:
    return [_cure(flag) for flag in re.split(r", (?=--)", flags[1])]


def cures_in(message: str | InputError) -> list[Cure]:
    own, text = (
        (message.cures, message.message) if isinstance(message, InputError) else ((), message)
    )
    return [*own, *(cure for flags in _FLAGS.finditer(text) for cure in _cures(flags))]


def cure_text(cure: Cure) -> str:
    """Such as "Decimal mark: comma, as in 1,5"."""
    label = LABELS.get(cure.name, cure.name)
    if cure.value is None or label == DATA_LABELS["label"]:
        return label
    return f"{label}: {VALUE_WORDS.get((cure.name, cure.value), cure.value)}"


def worded(message: str | InputError) -> str:
    """With the controls' labels in place of flags. A cure that has no control is left out."""

    def pointer(cures: Iterable[Cure], sentence: str) -> str:
        texts = dict.fromkeys(cure_text(cure) for cure in cures if cure.name in LABELS)
        named = [f"“{text}”" for text in texts if not sentence.startswith(text)]
        return f" (see {' or '.join(named)})" if named else ""

    def in_place_of(flags: re.Match[str]) -> str:
        return pointer(_cures(flags), flags.string)

    if not isinstance(message, InputError):
        return _FLAGS.sub(in_place_of, message)
    sentence = _FLAGS.sub(in_place_of, message.message)
    see = pointer(message.cures, sentence)
    return f"{sentence.removesuffix('.')}{see}." if see else sentence
