"""The rules that an update takes over from its earlier model, unless they are overruled."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from maxent_core.base import limits
from maxent_core.config import parsers
from maxent_core.config.given import GivenFile

MEANING_SETTINGS = ("encoder", "encoder_use", "encoder_weights")
# Giving any setting of a rule overrules the whole rule.
_RULES = (
    ("target_class",),
    ("costs", "threshold"),
    ("keep", "abstain_below"),
    ("rising",),
    ("falling",),
    MEANING_SETTINGS,
    ("prior_curves",),
    ("pinned",),
)
RULE_SETTINGS = tuple(name for rule in _RULES for name in rule)


def carried_rules(earlier: GivenFile | None, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the earlier model's values of the rules that `given` says nothing about."""
    names = [name for rule in _RULES if given.keys().isdisjoint(rule) for name in rule]
    if not (names and earlier and earlier.at_hand()):
        return {}
    settings = _settings_of(earlier)
    if not (settings.get("encoder") and settings.get("encoder_use") == "words"):
        names = [name for name in names if name not in MEANING_SETTINGS]
    carried = {name: settings[name] for name in names if name in settings}
    for way, opposite in (("rising", "falling"), ("falling", "rising")):
        if way in carried:
            turned = parsers.column_names(given.get(opposite))
            carried[way] = [column for column in carried[way] if column not in turned]
    return carried


@lru_cache(maxsize=4)
def _settings_of(earlier: GivenFile) -> dict[str, Any]:
    """A damaged file has none. Training refuses it, and says why."""
    try:
        with zipfile.ZipFile(io.BytesIO(earlier.read())) as archive:
            limits.UNPACKED_BYTES.check(archive.getinfo("model.json").file_size, earlier.title)
            fields = json.loads(archive.read("model.json"))
        settings = dict(fields["config"])
        for way in settings.keys() & {"rising", "falling"}:  # it may have left such a column out
            settings[way] = [column for column in settings[way] if column in fields["roles"]]
        if drawn := settings.get("prior_curves"):
            settings["prior_curves"] = GivenFile.unpacked(str(drawn), fields["drawn_curves"])
        pins = fields.get("pins")
        return settings | {"pinned": pins and GivenFile.of(pins["name"], pins["rows"].encode())}
    except (zipfile.BadZipFile, zlib.error, RuntimeError, ValueError, LookupError, TypeError):
        return {}
