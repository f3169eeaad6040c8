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
    "frequency": "Counts of the rows",
    "split_by_time": "Split by time",
    "off_topic_label": "Off-topic label",
    "missing_label": "Label that means “no label”",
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
    "last_year": "Latest two-digit year",
    "multi_label": "Rows with several labels",
    "merge_labels": "Merge labels that differ in spelling",
}
VALUE_WORDS = {
    ("multi_label", "first"): "keep the first label",
    ("multi_label", "each"): "use each label",
    ("multi_label", "drop"): "drop those rows",
    ("multi_label", "whole"): "take each cell as one label",
    ("missing_label", "blank"): "only a blank",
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
# Some messages are about one setting, and begin with its flag.
_LEADING_FLAG = re.compile(r"^--([a-z-]+)")


def cure_text(cure: Cure) -> str:
    """Such as "Decimal mark: comma, as in 1,5"."""
    label = LABELS.get(cure.name, cure.name)
    if cure.value is None or label == _ROLES:
        return label
    return f"{label}: {VALUE_WORDS.get((cure.name, cure.value), cure.value)}"


def _pointer(cures: Iterable[Cure], sentence: str) -> str:
    """Empty for cures that have no control, or whose control the sentence is about."""
    cures = (
        Cure(c.name.removeprefix("no_"), "off") if c.name.startswith("no_") else c for c in cures
    )
    known = [cure for cure in cures if cure.name in LABELS]
    texts = dict.fromkeys(map(cure_text, known))
    named = [f"“{text}”" for text in texts if not sentence.startswith(text)]
    verb = "try" if all(cure.value and LABELS[cure.name] != _ROLES for cure in known) else "see"
    return f" ({verb} {' or '.join(named)})" if named else ""


def worded(message: str | InputError) -> str:
    """Return a notice's or an error's text, with the controls' labels in place of flags."""
    if not isinstance(message, InputError | Notice):
        return message
    text = _LEADING_FLAG.sub(
        lambda flag: f"“{cure_text(Cure(flag[1].replace('-', '_')))}”", message.message
    )
    pointer = _pointer(message.cures, text)
    return f"{text.removesuffix('.')}{pointer}." if pointer else text
