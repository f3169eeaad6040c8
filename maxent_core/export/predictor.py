"""A maximum-entropy classifier from MaxEnt Lab. It needs only Python's standard library.

import predictor
predictor.predict("a text", reasons=3)      # or a row: {"age": 39, "job": "clerk"}
# {"label": ..., "probabilities": {...}, "abstain": False, "reasons": [{"term": ..., "score": ...}]}

python predictor.py rows.csv                # UTF-8 with a header in; JSON Lines out
python predictor.py rows.csv --reasons 3
"""

from __future__ import annotations

import argparse
import base64
import json
import math
import sys
from array import array
from collections.abc import Mapping
from functools import cache
from operator import mul
from pathlib import Path
from typing import Any

from maxent_core.export.predictor_parts import Found, Reader, reader_of
from maxent_core.export.predictor_rows import file_rows, typed_row


@cache
def _model() -> tuple[dict[str, Any], array, list[Reader]]:
    about = json.loads(_DESCRIPTION)
    packed = about.pop("weights")
    weights = array("f" if packed["type"] == "float32" else "d", base64.b64decode(packed["base64"]))
    if sys.byteorder == "big":
        weights.byteswap()
    return about, weights, [reader_of(term["part"]) for term in about["terms"]]


def predict(row: Any, reasons: int = 0) -> dict[str, Any]:
    """Answer a text, or a mapping from column names to values, with up to so many reasons."""
    return _predict_typed(typed_row(row, _model()[0]), reasons)


def _predict_typed(cells: Mapping[str, Any], reasons: int = 0) -> dict[str, Any]:
    if reasons < 0:
        raise ValueError("The number of reasons must be 0 or more.")
    about, weights, readers = _model()
    size, found = len(about["classes"]), [read(cells) for read in readers]
    values, rows = [about["bias"]], [weights[-size:]]
    for place, term in enumerate(about["terms"]):
        for n, value in found[place].features.items():
            start = (term["first"] + n) * size
            values.append(value)
            rows.append(weights[start : start + size])
    scores = [sum(map(mul, values, column)) for column in zip(*rows)]  # noqa: B905  (Python 3.9)
    top = max(scores)
    powers = [math.exp((score - top) / about["temperature"]) for score in scores]
    total = sum(powers)
    probabilities = [power / total for power in powers]
    none = math.exp(min(-top / about["temperature"], 700)) if about["rule"]["off_topic"] else 0
    chosen, is_unsure = _decide(probabilities, total / (total + none), about["rule"])
    answer = {
        "label": about["classes"][chosen],
        "probabilities": {label: probabilities[c] for c, label in enumerate(about["classes"])},
        "abstain": is_unsure or not any(own.informs for own in found),
    }
    if reasons:
        against = max((c for c in range(size) if c != chosen), key=probabilities.__getitem__)
        answer["reasons"] = _reasons(found, chosen, against)[:reasons]
    return answer


def _decide(
    probabilities: list[float], on_topic: float, rule: Mapping[str, Any]
) -> tuple[int, bool]:
    """Return the answer's index, and whether the model is too unsure of it."""
    certainty, target = max(probabilities), rule["target"]
    chosen = probabilities.index(certainty)
    if rule["threshold"] is not None:
        chosen = target if probabilities[target] >= rule["threshold"] else 1 - target
    if (doubt_at := rule["doubt_at"]) is not None:
        sides = probabilities[target] * (1 - doubt_at), probabilities[1 - target] * doubt_at
        certainty = max(sides) / max(sum(sides), 1e-300)
    least = rule["abstain_below"]
    return chosen, on_topic * certainty < least if least else on_topic < 0.5


def _reasons(found: list[Found], chosen: int, against: int) -> list[dict[str, Any]]:
    """Return the terms that speak for the answer, the strongest first."""
    about, weights, _ = _model()
    size, reasons = len(about["classes"]), []
    for place, term in enumerate(about["terms"]):
        own, first = found[place], term["first"] * size
        leads = {
            n: value * (weights[first + n * size + chosen] - weights[first + n * size + against])
            for n, value in own.features.items()
        }
        if own.split:
            named = own.split(leads)
        elif about["means"]:
            means = about["means"][place]
            named = {term["name"]: sum(leads.values()) - means[chosen] + means[against]}
        else:
            raise ValueError("This model lacks the averages that reasons need. Train it again.")
        for name, lead in named.items():
            if (score := math.floor(lead / about["temperature"] * 1e6 + 0.5) / 1e6) > 0:
                reasons.append({"term": name, "score": score})
    return sorted(reasons, key=lambda reason: -reason["score"])


def _main() -> None:
    parser = argparse.ArgumentParser(description="Print an answer for each row, as JSON Lines.")
    parser.add_argument("rows", type=Path, help="a delimited UTF-8 file with a header")
    parser.add_argument("--reasons", type=int, default=0, metavar="N", help="add up to N reasons")
    asked = parser.parse_args()
    try:
        for number, cells in file_rows(asked.rows, _model()[0]):
            print(json.dumps({"row": number, **_predict_typed(cells, asked.reasons)}))
    except (OSError, ValueError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


_DESCRIPTION = ""

if __name__ == "__main__":
    _main()
