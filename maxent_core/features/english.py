"""Whether texts are in English, which the usual encoder knows; and the words that say nothing."""

import re

from maxent_core.data.dataset import Dataset, joined_text, take

# Frequent in English, and no frequent word in its neighbours, as "a", "in", "is" and "me" are.
_TELLING = (
    "the and to my you your it this that with from what how not are be have can please about they"
)
_FUNCTION_WORDS = """
    about above after again all also and any anyone anything are aren because been before being
    between both but can cannot could couldn did didn does doesn doing don each either else ever
    every few for from get getting got had hadn has hasn have haven having her here hers herself him
    himself his how into isn its itself just let like many may might mine more most much must myself
    need nor not now off once one only onto other our ours ourselves out over own please same shall
    she should shouldn some someone something still such than that the their theirs them themselves
    then there these they this those through too under until upon very want was wasn were weren what
    whats when where whether which while who whom whose why will with within without won would
    wouldn yet you your yours yourself
"""
# They make poor keywords, even where one class happens to use them most.
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
_WORD = re.compile(r"[^\W\d_]+")
_LEAST_SHARE = 0.06
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 500


def has_english_text(dataset: Dataset) -> bool:
    rows, columns = dataset.rows("train"), dataset.columns("text")
    if not columns:
        return False
    sample = joined_text(take(dataset.inputs, rows[:: len(rows) // _SAMPLE_ROWS + 1]), columns)
    sample += dataset.unlabelled[: _SAMPLE_ROWS - len(sample)]
    words = _WORD.findall(" ".join(text[:_SAMPLE_CHARACTERS] for text in sample).lower())
    telling = set(_TELLING.split())
    found = [word for word in words if word in telling]
    # Any one of them may be a word of another language too.
    return len(found) > _LEAST_SHARE * len(words) and len(set(found)) > 2
