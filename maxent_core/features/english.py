"""Whether texts are in English, which is what the usual encoder knows."""

import re

from maxent_core.data.dataset import Dataset, joined_text, take

# Frequent in English, and no frequent word in its neighbours, as "a", "in", "is" and "me" are.
_TELLING = (
    "the and to my you your it this that with from what how not are be have can please about they"
)
_WORD = re.compile(r"[^\W\d_]+")
_LEAST_SHARE = 0.06
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 500


def has_english_text(dataset: Dataset) -> bool:
    rows, columns = dataset.rows("train"), dataset.columns("text")
    if not columns:
        return False
    sample = joined_text(take(dataset.inputs, rows[:: len(rows) // _SAMPLE_ROWS + 1]), columns)
    words = _WORD.findall(" ".join(text[:_SAMPLE_CHARACTERS] for text in sample).lower())
    telling = set(_TELLING.split())
    found = [word for word in words if word in telling]
    # Any one of them may be a word of another language too.
    return len(found) > _LEAST_SHARE * len(words) and len(set(found)) > 2
