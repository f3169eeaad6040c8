"""What the controls are called, and how a page words a cure that the command spells as a flag."""

import re
from collections.abc import Iterable

from maxent_core.base.errors import Cure, InputError
from maxent_core.base.notices import Notice
from maxent_core.config import OWN_PRIOR_SETTINGS, SETTINGS

_ROLES = "What each column is for"
DATA_LABELS = {
    **dict.fromkeys(("label", "text", "number", "category", "ignore"), _ROLES),
    "dev": "Separate dev file",
    "test": "Separate test file",
    "group": "Keep groups together",
    "weight": "Weights of the rows",
    "split_by_time": "Split by time",
    "off_topic_label": "Off-topic label",
    "where": "Keep only the rows where",
    "labels_optional": "Go on without labels",
    "new_label": "Add an empty label column",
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
    ("multi_label", "each"): "use each label",
    ("multi_label", "drop"): "drop those rows",
    ("decimal", "point"): "point, as in 1.5",
    ("decimal", "comma"): "comma, as in 1,5",
    ("date_order", "dmy"): "day first",
    ("date_order", "mdy"): "month first",
}
LABELS = {
    **DATA_LABELS,
    **{name: setting.label for name, setting in SETTINGS.items()},
    # These have no control until they are chosen as the prior.
    **dict.fromkeys(OWN_PRIOR_SETTINGS, SETTINGS["prior_mean"].label),
    "preset": "Preset",
    "class": SETTINGS["target_class"].label,
    "oracle": "Oracle",
    "setting": "Settings to compare",
    "sweep": "Vary",
    "folds": "Folds",
    "per_class": "Examples per class",
    "metric": "Best at",
    "budget": "Seconds at most",
}
# A notice is stored as text, with its cures in brackets at the end of a sentence.
_FLAGS = re.compile(r" \((--[a-z][^()]*)\)(?=[.,?]( |$))")
_LEADING_FLAG = re.compile(r"^--[a-z-]+")


def _cure(flag: str) -> Cure:
    spelled, _, value = flag.removeprefix("--").partition(" ")
    name = spelled.replace("-", "_")
    if name.startswith("no_"):
        return Cure(name.removeprefix("no_"), "off")
    return Cure(name, value or None)


def _cures(flags: re.Match[str]) -> list[Cure]:
    return [_cure(flag) for flag in re.split(r", (?=--)", flags[1])]


def _parts(message: str | InputError) -> tuple[str, list[Cure]]:
    if isinstance(message, InputError | Notice):
        return message.message, [_cure(str(cure)) for cure in message.cures]
    return message, []


def cures_in(message: str | InputError) -> list[Cure]:
    text, own = _parts(message)
    return [*own, *(cure for flags in _FLAGS.finditer(text) for cure in _cures(flags))]


def cure_text(cure: Cure) -> str:
    """Such as "Decimal mark: comma, as in 1,5"."""
    label = LABELS.get(cure.name, cure.name)
    if cure.value is None or label == _ROLES:
        return label
    return f"{label}: {VALUE_WORDS.get((cure.name, cure.value), cure.value)}"


def _pointer(cures: Iterable[Cure], sentence: str) -> str:
    """Empty for cures that have no control, or whose control the sentence is about."""
    known = [cure for cure in cures if cure.name in LABELS]
    texts = dict.fromkeys(map(cure_text, known))
    named = [f"“{text}”" for text in texts if not sentence.startswith(text)]
    verb = "try" if all(cure.value and LABELS[cure.name] != _ROLES for cure in known) else "see"
    return f" ({verb} {' or '.join(named)})" if named else ""


def worded(message: str | InputError) -> str:
    """With the controls' labels in place of flags."""
    text, own = _parts(message)
    text = _LEADING_FLAG.sub(lambda flag: f"“{cure_text(_cure(flag[0]))}”", text)
    text = _FLAGS.sub(lambda flags: _pointer(_cures(flags), flags.string), text)
    pointer = _pointer(own, text)
    return f"{text.removesuffix('.')}{pointer}." if pointer else text
