"""A maximum-entropy classifier from MaxEnt Lab. It needs only Python's standard library.

import predictor
predictor.predict("a text")                 # or a row: {"age": 39, "job": "clerk"}
# {"label": ..., "probabilities": {...}, "abstain": False}

python predictor.py rows.csv                # UTF-8 with a header in; JSON Lines out
"""

from __future__ import annotations

import base64
import json
import math
import re
import sys
import zlib
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from maxent_core.export.predictor_rows import file_rows, typed_row
from maxent_core.features.masking import masked
from maxent_core.reading.cells.spelling import normalise, places_by_value, value_key

# A block's features: their values by column within the block, and whether they tell anything.
Features = tuple[dict[int, float], bool]
Block = Mapping[str, Any]
Row = Mapping[str, Any]
_SIDES = ("first", "second")


@cache
def _model() -> tuple[dict[str, Any], array]:
    about = json.loads(zlib.decompress(base64.b64decode(_PACKED_ABOUT)))
    weights = array(about["weight_type"], zlib.decompress(base64.b64decode(_PACKED_WEIGHTS)))
    if sys.byteorder == "big":
        weights.byteswap()
    sides = (b[side] for b in about["blocks"] if b["kind"] == "surface" for side in _SIDES)
    for block in (*about["blocks"], *(side["block"] for side in sides if "block" in side)):
        block["by_value"] = places_by_value(block.get("levels", ()))
        for name in ("word_terms", "char_terms", "levels", "indices"):
            block[name] = {term: n for n, term in enumerate(block.get(name, ()))}
    about["token"] = re.compile("[{unspaced}][{mark}]*|[{word}]+|\\S".format(**about["characters"]))
    about["unspaced"] = re.compile("[{unspaced}]".format(**about["characters"]))
    return about, weights


def _ngrams(items: Any, lengths: list[int] | None) -> list[Any]:
    sizes = range(lengths[0], lengths[1] + 1) if lengths else ()
    return [items[start : start + n] for n in sizes for start in range(len(items) - n + 1)]


def _text(block: Block, row: Row) -> Features:
    about = _model()[0]
    text = " ".join(row[c] for c in block["columns"])
    text = text if block["addresses"] is None else masked(text, block["addresses"])
    chunks = normalise(text, block["case"]).split()
    words = [word for chunk in chunks for word in about["token"].findall(chunk)]
    phrases = [" ".join(gram) for gram in _ngrams(words, block["word_ngrams"])]
    letters = []
    for chunk in chunks:
        is_unspaced = about["unspaced"].search(chunk)
        letters += _ngrams(
            f" {chunk} ", about["unspaced_ngrams"] if is_unspaced else block["char_ngrams"]
        )
    features: dict[int, float] = {}
    parts = (
        (phrases, block["word_terms"], 0, block["earlier_words"]),
        (letters, block["char_terms"], len(block["word_terms"]), block["earlier_chars"]),
    )
    for terms, index, first, earlier in parts:
        part: dict[int, float] = dict(
            Counter(first + index[term] for term in terms if term in index)
        )
        if block["idf"] is not None:
            part = {n: (1 + math.log(count)) * block["idf"][n] for n, count in part.items()}
            weighted = dict(part)
            for end in (len(index), *reversed(earlier)):  # an older term's length omits the newer
                own = {n: value for n, value in weighted.items() if n - first < end}
                length = math.sqrt(sum(value * value for value in own.values()))
                part.update({n: value * block["part_length"] / length for n, value in own.items()})
        features.update(part)
    return features, any(block["is_evidence"][n] for n in features)


def _interpolate(x: float, xs: list[float], ys: list[float]) -> float:
    n = bisect_right(xs, x)
    if n in (0, len(xs)):
        return ys[-1 if n else 0]
    shrink = 0.5 if max(-xs[0], xs[-1]) > 1e307 else 1.0  # or differences would overflow
    share = (shrink * x - shrink * xs[n - 1]) / (shrink * xs[n] - shrink * xs[n - 1])
    return ys[n - 1] + share * (ys[n] - ys[n - 1])


def _number(block: Block, row: Row) -> Features:
    value, size = row[block["column"]], block["size"]
    if value is None:
        return ({size: 1.0}, True) if block["has_blanks"] else ({}, False)
    if value in block["codes"]:
        return {size + block["has_blanks"] + block["codes"].index(value): 1.0}, True
    value = min(max(value, block["lowest"]), block["highest"])
    u = _interpolate(value, block["values"], block["positions"])
    if block["treatment"] == "bucket":
        bucket = min(int((u - 1) * size + 1e-9), size - 1)
        return {bucket: 1 + (bucket + 0.5) / size}, True
    if size == 1:
        return {0: u}, True
    interval = min(int((u - 1) * (size - 1)), size - 2)
    t = u - 1 - interval / (size - 1)
    cubics = enumerate(block["cubics"][interval])
    return {k: u * (((a * t + b) * t + c) * t + d) for k, (a, b, c, d) in cubics}, True


def _category(block: Block, row: Row) -> Features:
    spelled = normalise(row[block["column"]], block["case"])
    level = block["levels"].get(spelled, block["by_value"].get(value_key(spelled), -1))
    return ({}, False) if level < 0 else ({level: 1.0}, True)


def _interaction(block: Block, row: Row) -> Features:
    a, b = (row[column] for column in block["columns"])
    if a in (None, *block["first_codes"]) or b in (None, *block["second_codes"]):
        return {}, False
    return {0: _interpolate(a, *block["first"]) * _interpolate(b, *block["second"])}, True


def _shapes(side: Block, row: Row) -> list[float]:
    """Empty for a blank number or an unknown category."""
    if "block" in side:
        level, is_known = _category(side["block"], row)
        parts = zip(side["common"], side["shares"], side["spreads"])  # noqa: B905  (Python 3.9)
        return [((n in level) - share) / spread for n, share, spread in parts if is_known]
    if (value := row[side["column"]]) in (None, *side["codes"]):
        return []
    angle = math.pi * _interpolate(value, *side["ranks"])
    return [math.sqrt(2 / j) * math.cos(j * angle) - m for j, m in enumerate(side["means"], 1)]


def _surface(block: Block, row: Row) -> Features:
    first, second = (_shapes(block[side], row) for side in _SIDES)
    if not (first and second):
        return {}, False
    return {n: first[j] * second[k] for n, (j, k) in enumerate(block["products"])}, True


def _sparse(block: Block, row: Row) -> Features:
    features: dict[int, float] = {}
    for index, _, value in (entry.partition(":") for entry in row[block["column"]].split()):
        if (n := block["indices"].get(int(index))) is not None:
            features[n] = features.get(n, 0.0) + float(value)
    return features, any(features.values())


_KINDS = {
    "text": _text,
    "number": _number,
    "category": _category,
    "interaction": _interaction,
    "surface": _surface,
    "sparse": _sparse,
}


def predict(row: Any) -> dict[str, Any]:
    """`row` is a text, or a mapping from column names to values."""
    return _predict_typed(typed_row(row, _model()[0]))


def _predict_typed(typed: Row) -> dict[str, Any]:
    about, weights = _model()
    size = len(about["classes"])
    scores = [about["bias"] * weight for weight in weights[-size:]]
    knows_something = False
    for block in about["blocks"]:
        features, informs = _KINDS[block["kind"]](block, typed)
        knows_something = knows_something or informs
        for n, value in features.items():
            first = (block["first_row"] + n) * size
            scores = [score + value * weights[first + c] for c, score in enumerate(scores)]
    top = max(scores)
    powers = [math.exp((score - top) / about["temperature"]) for score in scores]
    total = sum(powers)
    chosen, target = scores.index(top), about["target"]
    if about["threshold"] is not None:
        chosen = target if powers[target] / total >= about["threshold"] else 1 - target
    certainty = 1 / total
    if (doubt_at := about["doubt_at"]) is not None:
        sides = powers[target] * (1 - doubt_at), powers[1 - target] * doubt_at
        certainty = max(sides) / max(sum(sides), 1e-300)
    return {
        "label": about["classes"][chosen],
        "probabilities": {label: powers[c] / total for c, label in enumerate(about["classes"])},
        "abstain": not knows_something or certainty < about["abstain_below"],
    }


_PACKED_ABOUT = ""
_PACKED_WEIGHTS = ""

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        for row_number, values in file_rows(Path(sys.argv[1]), _model()[0]):
            print(json.dumps({"row": row_number, **_predict_typed(values)}))
    except (OSError, ValueError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
