"""Columns that a labelling or survey tool writes about its own work, which new rows won't have."""

import re
from collections.abc import Sequence

from maxent_core.reading.cells.spelling import name_key

BOOKKEEPING = "it is a tool's bookkeeping"
# Only a tool writes these, so any one of them shows the file to be a tool's export.
_SIGNATURES = re.compile(
    r"(annotator|labell?er)(s|id|name|email)?|annotationid|totalannotations|(input|task)hash"
    r"|hitid|worktimeinseconds|trustedjudgments|collectorid|distributionchannel"
)
# Elsewhere these may be inputs, as a hotel booking's lead time is.
_IN_AN_EXPORT = re.compile(
    r".*(creat|updat|insert|submit|complet|review|label|annotat)(l?ed|ion)(at|by|on|time|date)"
    r"|(inner|task|project|worker|session|view|assignment|response|respondent|hittype|unique)?id"
    r"|(total|cancell?ed)(annotations|predictions)|(unresolved)?comment(count|authors)"
    r"|project|fileupload|leadtime|timestamp|agreement|reviewer|wascancell?ed|groundtruth"
    r"|(accept|submit|(auto)?approval|rejection)time|(assignment)?status|.*approvalrate"
    r"|(start|end|recorded)date|ipaddress|progress|finished|duration\(inseconds\)|userlanguage"
)


def bookkeeping_columns(columns: Sequence[str]) -> list[str]:
    """Return those that say who made a row's label, when and how, if a tool wrote the file."""
    keys = {column: name_key(column.rpartition(".")[2]) for column in columns}
    if not any(map(_SIGNATURES.fullmatch, keys.values())):
        return []
    # Some tools keep the user's own columns under one prefix.
    own = [column for column in columns if column.startswith(("data.", "Input."))]
    if own:
        return [column for column in columns if column not in own]
    return [
        column
        for column, key in keys.items()
        if column.startswith("_") or _SIGNATURES.fullmatch(key) or _IN_AN_EXPORT.fullmatch(key)
    ]
